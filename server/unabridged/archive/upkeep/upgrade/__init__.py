"""Reads an older release's sessions again, with today's readers and masks, so that every ref keeps its meaning."""
