"""Each target of a custom call is a routine of the same name."""

from ...targets import TARGETS
from ..routines import Routine

ROUTINES = [
    Routine(name, lambda op, *inputs, target=target: target(op, op.attributes, *inputs))
    for name, target in TARGETS.items()
]
