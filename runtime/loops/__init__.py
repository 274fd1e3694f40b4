"""The engines that run the loop dialect."""
