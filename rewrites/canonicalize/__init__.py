"""Rules that are always worth applying. `canonicalize` runs all of them."""
