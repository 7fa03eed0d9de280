"""The `probe` tool."""
