"""Shrinks a program while it keeps failing in the same way."""
