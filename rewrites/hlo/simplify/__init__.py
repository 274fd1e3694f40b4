"""Rules that make a program cheaper, a file for each family of ops. `mhlo-simplify` runs all."""
