"""Finds the templates of a site, and gives them ids and names."""
