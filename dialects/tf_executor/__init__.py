"""TensorFlow's graphs: islands of ordinary ops, ordered only by data and control edges."""

from ..core.base import dialect_in
from ..tf_advice import advice_for as advice_for
from .graphs import *
from .nodes import *

DIALECT = dialect_in(globals(), "tf_executor")
