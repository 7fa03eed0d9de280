"""Brings logs and supplied messages into the archive."""
