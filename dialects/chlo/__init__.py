"""The CHLO dialect: client ops, each of which decomposes into MHLO."""

from ..core.base import dialect_in
from .base import *
from .broadcasting import *
from .elementwise import *
from .ragged_dot import *
from .scan import *

DIALECT = dialect_in(globals(), "chlo")
