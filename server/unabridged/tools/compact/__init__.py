"""The `compact` tool."""
