"""The TensorFlow dialect. Ops that are not defined here are kept as they were written."""

from xdsl.ir import Dialect

from ..base import ops_in
from .arrays import *
from .base import *
from .elementwise import *
from .matmul import *
from .nn import *
from .reductions import *

DIALECT = Dialect("tf", ops_in(globals(), "tf"), [])
