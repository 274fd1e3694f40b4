"""The CHLO dialect: client ops, each of which decomposes into MHLO."""

from ..core.base import dialect_in
from ..mhlo import RaggedDimensions as RaggedDimensions
from .base import *
from .broadcasting import *
from .elementwise import *

DIALECT = dialect_in(globals(), "chlo")
