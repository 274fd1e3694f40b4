"""The way back: to JAX, and to the files that XLA reads."""
