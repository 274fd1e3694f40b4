"""What a rule is, and how it is built, driven, checked and loaded. It holds no rule itself."""
