"""The loop dialect: nests of loads and stores on buffers. See docs/reference/loop-dialect.md."""

from ..core.base import dialect_in
from ..core.shortcuts import shorten_accessors
from .accesses import *
from .buffers import *
from .control import *
from .library import *
from .nests import *

DIALECT = dialect_in(globals(), "loop")
for _kind in DIALECT.operations:
    shorten_accessors(_kind)
