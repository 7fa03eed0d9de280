"""The door for agent clients: install, hooks and plugins."""
