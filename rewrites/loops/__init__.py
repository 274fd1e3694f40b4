"""From MHLO to loops, and from loops to faster loops or to upstream MLIR."""
