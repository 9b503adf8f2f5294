"""The rules: one module for each category. A decorated function in this package is found automatically."""
