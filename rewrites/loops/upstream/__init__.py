"""Turns the loop dialect into upstream MLIR. docs/upstream-mlir.md describes the result."""
