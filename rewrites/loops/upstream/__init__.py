"""Turns the loop dialect into upstream MLIR. docs/tasks/upstream-mlir.md describes the result."""
