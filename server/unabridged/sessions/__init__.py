"""Who is calling, what they may reach, and a session's history."""
