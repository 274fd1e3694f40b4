"""From MHLO to better MHLO, and to its gradient."""
