"""A seat as an MCP server, and the HTTP listener that carries it."""
