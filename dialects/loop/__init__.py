"""The loop dialect: nests of loads and stores on buffers. docs/loop-dialect.md describes it."""

from xdsl.ir import Dialect

from ..core.base import ops_in
from .accesses import *
from .buffers import *
from .control import *
from .library import *
from .nests import *

DIALECT = Dialect("loop", ops_in(globals(), "loop"), [])
