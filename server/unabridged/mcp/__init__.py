"""The protocol door."""
