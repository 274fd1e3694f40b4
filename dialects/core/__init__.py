"""What the dialects are made of: types, constants, properties, shape rules and errors."""
