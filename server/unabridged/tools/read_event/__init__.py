"""The `read_event` tool."""
