"""Which URL is next: scope, frontier, sitemaps and status checks."""
