"""Real applications, each of which can be served with edits and knows its own pages."""
