"""Context compaction that loses nothing and calls no model. The Python API is `unabridged.library`."""

__version__ = "0.1.0"
