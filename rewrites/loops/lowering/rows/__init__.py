"""How each op lowers: the rows of the tables in `..tables`."""
