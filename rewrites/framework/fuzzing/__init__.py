"""Checks a rule with no program, by making programs on which it fires."""
