"""The card: quotes from the log, chosen by code, that replace the history."""
