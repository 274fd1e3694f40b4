"""Functions written as NumPy code without branches on the data.

On arrays a formula is an op's meaning. Traced by `rewrites.framework.tracing`, it is the op's
decomposition.
"""
