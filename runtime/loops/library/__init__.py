"""The routines that `loop.library` calls. Every loop engine shares them."""
