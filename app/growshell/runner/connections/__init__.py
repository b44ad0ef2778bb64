"""The tools of MCP servers. A server is the user's own program, and runs unconfined."""
