"""How each kind of op is drawn, given the type that its result should have."""
