"""The `vector` engine: whole nests at a time, through strided NumPy views."""
