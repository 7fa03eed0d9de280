"""The database, and the rows that it holds."""
