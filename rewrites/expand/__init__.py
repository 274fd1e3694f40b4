"""Rules that leave only ops which lower to loops. `mhlo-expand-for-loops` runs all of them."""
