"""Indexing maps: which elements of its operands each element of a result depends on."""
