"""Functions written as NumPy code without branches on the data.

On arrays a formula is an op's meaning, and on `rewrites.tracing.Traced` values its decomposition.
"""
