"""Rules that decompose CHLO into MHLO."""
