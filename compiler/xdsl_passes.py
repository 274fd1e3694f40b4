"""Our passes as xDSL's `ModulePass`es."""

from dataclasses import dataclass
from functools import cache
from typing import Self

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.passes import ModulePass
from xdsl.utils.arg_spec import ArgSpec
from xdsl.utils.exceptions import PassFailedException

from ..dialects.core.base import TensorOp
from ..dialects.core.errors import Error
from ..dialects.text.reader import normalize_properties
from .passes import help_of
from .pipelines import resolve
from .running import run_passes
from .xdsl_dialects import refuse_misprinted


@cache
def module_pass(own_name: str, alias: str) -> type[ModulePass]:
    @dataclass(frozen=True)
    class Adapter(ModulePass):
        __doc__ = help_of(own_name)
        name = alias
        options: str = ""
        """As `xhlo-opt` takes them: `a=1 b=x,y`."""

        @classmethod
        def from_spec(cls, spec: ArgSpec) -> Self:
            given = spec.parameters.items()
            return cls(" ".join(f"{key}={','.join(map(str, values))}" for key, values in given))

        def apply(self, ctx: Context, op: ModuleOp) -> None:
            for inner in op.walk():
                if isinstance(inner, TensorOp):
                    normalize_properties(inner)
            try:
                run_passes(op, resolve(own_name, self.options))
            except Error as failure:
                raise PassFailedException(str(failure)) from None
            for inner in op.walk():
                refuse_misprinted(inner)

    return Adapter
