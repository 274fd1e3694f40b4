"""The ops with which a program for StableHLO's interpreter shows the values inside it."""

from .check import ObserverOp
from .core.base import Types, define, dialect_in
from .core.operators import operand_def, result_def
from .core.properties import QUOTED, prop
from .text.syntax import ONE_TYPE, OPERAND_TYPES, Keywords


@define("interpreter.print", syntax=Keywords(OPERAND_TYPES))
class PrintOp(ObserverOp):
    operand = operand_def()


@define("interpreter.probe", syntax=Keywords(ONE_TYPE, probe_id="probe_id"))
class ProbeOp(ObserverOp):
    """Gives its operand, and keeps a copy for `check.expect_serialized_eq`."""

    operand = operand_def()
    result = result_def()
    probe_id = prop(QUOTED)

    def infer(self) -> Types:
        return self.operand.type


DIALECT = dialect_in(globals(), "interpreter")
