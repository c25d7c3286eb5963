//! Capdeck's MCP server.
