"""One URL of a stored audit in full: its profile, its source as lines, and its history."""
