"""The functions that build ops, and infer their types. `make` builds any op, and the others MHLO.

Values have operators too: `x * y + 1` is `add(multiply(x, y), 1)`.
"""

from inspect import isfunction

from .arithmetic import *
from .control_flow import *
from .making import *
from .movement import *
from .structured import *

__all__ = [  # pyright: ignore[reportUnsupportedDunderAll]
    name for name, x in vars().items() if isfunction(x) and x.__module__.startswith(__name__)
]
