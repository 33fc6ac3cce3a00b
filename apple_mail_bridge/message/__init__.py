"""Reading mail: headers, MIME parts, visible text and quotations."""
