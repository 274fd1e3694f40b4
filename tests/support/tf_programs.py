"""Traces Python functions with TensorFlow, and prints them as MLIR."""

import tensorflow as tf


def trace(function, *specs):
    """There is a `TensorSpec` or an example for each argument."""
    return tf.function(lambda *xs: function(*xs), autograph=False).get_concrete_function(*specs)


def specs_like(arguments, shapes=None):
    shapes = shapes or [x.shape for x in arguments]
    return [tf.TensorSpec(shape, x.dtype) for shape, x in zip(shapes, arguments, strict=True)]


def dump(concrete, pipeline="tf-standard-pipeline"):
    return tf.mlir.experimental.convert_function(concrete, pipeline)
