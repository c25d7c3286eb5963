//! Capdeck's commands, shared by the window, the command line and MCP.
