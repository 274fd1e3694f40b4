"""Rules that turn a gather, a scatter or a solve into a loop over slices. Each has its own pass."""
