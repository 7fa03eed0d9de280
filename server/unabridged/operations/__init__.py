"""One module for each operation of the library: its arguments, its steps and its reply."""
