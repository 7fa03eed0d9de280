"""How standing rules are worded, language by language."""
