"""The passes, one to a file: `xla_legalize_tf.py` is `--xla-legalize-tf`.

A file's docstring is the pass's help. Its `run(module, session, *, option=default)` changes the
module in place, and the annotations of its keyword arguments say how to read the options.
"""
