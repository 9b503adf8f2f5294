"""Finds a phrase or an expression in a kept document."""
