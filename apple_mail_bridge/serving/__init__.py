"""The MCP side: the only code that imports the SDK."""
