"""The front doors from TensorFlow and JAX. Each imports its framework only when it is used."""
