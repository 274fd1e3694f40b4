"""Rules that make MHLO faster but less plain. `mhlo-simplify` runs all of them."""
