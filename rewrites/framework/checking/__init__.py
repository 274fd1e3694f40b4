"""Checks rewrites by running the program before and after them."""
