"""Rules that decompose CHLO ops into MHLO."""
