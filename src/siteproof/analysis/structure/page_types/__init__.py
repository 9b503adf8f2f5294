"""What each page is for, and whether the site means it for search."""
