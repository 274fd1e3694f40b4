"""Each file rids a program of one kind of op or type, for a pass of its own."""
