"""The rows of the table of gradients."""
