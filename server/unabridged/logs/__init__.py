"""Clients' logs: bytes in, events out. Nothing above this package knows a client's records or tool names."""
