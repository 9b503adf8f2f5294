"""Reads the signs of a page's type: cards, prices and forms."""
