"""The operations. Each module defines one `TOOL`, which is its MCP tool and its command."""
