"""The SQLite archive. All SQL is in this package."""
