"""Reading and writing MLIR text as TensorFlow, JAX and `mlir-opt` do.

The reader, lexer and writer subclass xDSL's. tests/unit/test_text.py has a test for each way in
which they must differ from it.
"""
