"""Finds the cheapest way to write some data movement, before any op is built."""
