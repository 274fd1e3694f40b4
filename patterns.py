"""What the left side of a rule can say beyond a formula."""

from .rewrites.framework.patterns import *  # noqa: F403
