"""Schedules: changes to how a loop nest runs that keep what it computes.

A nest is lifted to a light tree, transformed, and written back once. docs/schedules.md has more.
"""
