"""Backups, checks, rebuilding and forgetting."""
