"""Lowering MHLO to the loop dialect."""
