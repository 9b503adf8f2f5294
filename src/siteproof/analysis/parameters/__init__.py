"""What the site's parameters do, which URLs they make, and how far its filters multiply."""
