"""Compaction of a list of messages: a program's own, or one made from an archived session."""
