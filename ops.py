"""The functions that build ops, on either side of a rule."""

from .rewrites.framework.ops import *  # noqa: F403
from .rewrites.framework.ops import __all__ as __all__
