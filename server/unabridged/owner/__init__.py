"""What only the archive's owner may do: files in and out, upkeep. None of it is a tool."""
