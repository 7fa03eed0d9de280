"""Gets text and events back out of the archive."""
