"""Apple Mail for agents: an MCP server and a command line."""
