"""The library, for other tools: an MCP server, exported skills and shell completion."""
