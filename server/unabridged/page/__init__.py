"""A session as one self-contained HTML file: events in, markup out."""
