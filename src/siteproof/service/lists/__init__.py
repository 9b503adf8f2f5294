"""Views of an audit's lists, and its segments. Every interface asks through these."""
