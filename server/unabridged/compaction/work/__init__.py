"""What a log shows of the work done, as plain functions over events."""
