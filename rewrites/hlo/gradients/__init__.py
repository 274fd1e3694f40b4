"""Reverse-mode differentiation of MHLO and CHLO."""
