"""What TensorFlow's ops compute, written without reference to their legalization."""
