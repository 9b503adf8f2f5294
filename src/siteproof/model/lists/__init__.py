"""The lists of an audit: their columns, and what can be asked of them."""
