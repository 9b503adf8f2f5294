"""How a URL is fetched: HTTP, the address guard, robots.txt and pace."""
