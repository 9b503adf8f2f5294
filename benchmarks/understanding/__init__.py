"""Measures templates, page types and causes on real applications, through siteproof's Python API."""
