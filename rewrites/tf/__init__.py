"""From a TensorFlow dump to MHLO."""
