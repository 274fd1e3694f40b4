"""The MHLO dialect, which is also StableHLO in memory.

Ops mean what https://openxla.org/stablehlo/spec says.
"""

from ..core.base import dialect_in
from .asynchronous import *
from .base import *
from .batch_norm import *
from .bounds import *
from .calls import *
from .collectives import *
from .contractions import *
from .control_flow import *
from .convolution import *
from .elementwise import *
from .gather_scatter import *
from .gradient_marks import *
from .internal import *
from .lapack import *
from .layouts import *
from .linear_algebra import *
from .movement import *
from .quantized import *
from .ragged_dot import *
from .random import *
from .reductions import *
from .result_accuracy import *
from .scan import *
from .shorthands import *
from .signatures import *
from .sizes import *
from .sorting import *
from .tuples import *
from .windows import *

DIALECT = dialect_in(globals(), "mhlo")
