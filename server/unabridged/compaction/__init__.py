"""What replaces a history, decided in plain functions over events."""
