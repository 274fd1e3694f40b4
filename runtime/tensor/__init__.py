"""The `tensor` engine: each op's meaning in NumPy."""
