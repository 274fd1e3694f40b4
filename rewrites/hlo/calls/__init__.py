"""Inlines calls, flattens the tuples that they pass, and erases what is never called."""
