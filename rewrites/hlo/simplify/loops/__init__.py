"""Rules for loops. They are tried in the order of their files' names, so unrolling comes last."""
