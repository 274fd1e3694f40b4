"""Shape inference, and the rules that work out sizes."""
