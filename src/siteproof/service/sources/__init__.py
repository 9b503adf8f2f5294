"""Reads, searches and extracts again from the HTML that an audit kept."""
