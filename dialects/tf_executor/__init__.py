"""TensorFlow's graphs: islands of ordinary ops, ordered only by data and control edges."""

from xdsl.ir import Dialect

from ..core.base import ops_in
from .base import *
from .control_flow import *
from .graphs import *

DIALECT = Dialect("tf_executor", ops_in(globals(), "tf_executor"), [ControlType, TokenType])
