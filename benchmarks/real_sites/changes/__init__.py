"""Mistakes that a developer could make in each application, and the standard remedies that one could apply."""
