"""The six tools. Each has its request, its steps and its reply."""
