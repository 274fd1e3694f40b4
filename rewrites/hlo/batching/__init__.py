"""Builds one op that does the work of many like ops, as `jax.vmap` does."""
