"""Rules from tf ops to simpler tf ops. `canonicalize` runs them."""
