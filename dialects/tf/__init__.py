"""The TensorFlow dialect. Ops that are not defined here are kept as they were written."""

from ..core.base import dialect_in
from ..tf_advice import advice_for as advice_for
from .arrays import *
from .base import *
from .blocks import *
from .control_flow import *
from .convolutions import *
from .elementwise import *
from .encodings import *
from .fourier import *
from .graph_nodes import *
from .images import *
from .indexing import *
from .joins import *
from .lists import *
from .matmul import *
from .matrices import *
from .nn import *
from .pools import *
from .reductions import *
from .searches import *
from .segments import *
from .sizes import *
from .slices import *
from .windows import *

DIALECT = dialect_in(globals(), "tf")
