"""Brings a dump into one function, with no graphs, variables or calls, and infers its shapes."""
