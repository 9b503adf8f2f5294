"""Finds the element behind a finding, its selector, and the components of the site that hold it."""
