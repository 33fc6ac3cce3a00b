"""The pieces of `MailHome`: one module for each kind of thing that it writes."""
