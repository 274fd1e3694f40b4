"""Schedules: changes to how a loop nest runs that keep what it computes.

A nest is lifted to a light tree, transformed, and written back once. See docs/tasks/schedules.md.
"""
