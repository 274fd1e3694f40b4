"""Pipelines, specialising on arguments, and choosing an engine."""
