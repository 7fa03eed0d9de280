"""What happened in a conversation, with the evidence and how things stand now. No weights, no wording, no I/O."""
