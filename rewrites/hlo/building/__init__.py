"""What several rules build with, here and in `rewrites/tf`. It holds no rule itself."""
