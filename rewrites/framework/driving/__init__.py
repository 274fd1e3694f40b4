"""Applies rules, and tells those who watch what each one did."""
