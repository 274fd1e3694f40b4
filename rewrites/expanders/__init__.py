"""Rules that turn a gather or a scatter into a loop over slices. Each has a pass of its own."""
