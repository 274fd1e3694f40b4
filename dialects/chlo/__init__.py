"""The CHLO dialect: client ops, each of which decomposes into MHLO."""

from xdsl.ir import Dialect

from ..core.base import ops_in
from ..mhlo.attributes import attributes_in
from .base import *
from .broadcasting import *
from .elementwise import *
from .ragged_dot import *
from .scan import *

DIALECT = Dialect("chlo", ops_in(globals(), "chlo"), attributes_in(globals(), "chlo"))
