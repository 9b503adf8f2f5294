"""Bytes to facts. Pure functions."""
