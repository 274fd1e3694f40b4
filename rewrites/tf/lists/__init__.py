"""Holds each TensorFlow list in one tensor, whose first axis is as long as the list can get."""
