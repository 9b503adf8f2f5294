"""Selects, sorts and reads the rows of a finished audit's pages, findings, links and assets."""
