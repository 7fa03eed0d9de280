"""The archive in a browser: served on loopback, or one session as a file to share."""
