"""Laws of reductions, sorts, dots and convolutions."""
