"""What programs are: the dialects, their types and attributes, and their text."""
