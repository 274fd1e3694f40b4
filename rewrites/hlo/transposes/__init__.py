"""The transpose optimiser: one choice of axis order for all the values of a block.

`problem` strips the transposes away, `search` chooses, and `rebuild` puts back those still needed.
"""
