"""Tools from MCP servers. Only `connection` imports the SDK, which takes a second."""
