"""Finds the layers of a network, however they are spelled, and makes a named composite of each."""
