"""The formats of JAX and XLA, which jaxlib reads and writes for us."""
