"""Rules that write an op in terms of plainer ones, for a consumer that lacks it."""
