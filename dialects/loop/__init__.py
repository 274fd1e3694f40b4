"""The loop dialect: nests of loads and stores on buffers. docs/loop-dialect.md describes it."""

from ..core.base import dialect_in
from .accesses import *
from .buffers import *
from .control import *
from .library import *
from .nests import *

DIALECT = dialect_in(globals(), "loop")
