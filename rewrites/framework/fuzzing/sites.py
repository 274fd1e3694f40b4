"""The places at which a rule is tried: an op in a drawn program, or in one of its examples."""

from collections.abc import Mapping
from typing import Any, NamedTuple, cast

from xdsl.dialects.builtin import ModuleOp
from xdsl.dialects.func import FuncOp, ReturnOp
from xdsl.ir import Operation, Region, SSAValue

from ....dialects.core.operators import Tensor
from ....dialects.core.tensors import is_tensor, require, size_of
from .. import ops
from ..builder import Builder
from ..rules import NamedPattern, Rule
from .choices import Choices, Path
from .drawing import MOST_ELEMENTS, Draw, Sketch
from .instances import Instance
from .vocabulary import Vocabulary, members_of


class Site(NamedTuple):
    module: ModuleOp
    op: Operation
    paths: Mapping[SSAValue, Path] = {}


class Sites:
    """Draws programs around the roots of one rule."""

    def __init__(self, rule: NamedPattern) -> None:
        self.vocabulary, self._roots = Vocabulary(rule), rule.roots
        self._families = [x for x in rule.roots if members_of(x)]
        self._is_tf = any(members_of(x)[0].name.startswith("tf.") for x in self._families)
        side = rule.left_side if isinstance(rule, Rule) else None
        self._pattern = side and side.pattern

    def draw(self, choices: Choices) -> Site | None:
        """`None` if the choices give no valid program."""
        sketch = Sketch(choices, self.vocabulary, is_tf=self._is_tf)
        with Builder() as builder:
            try:
                results = self._results(Draw(sketch))
                for op in builder.built:
                    op.verify_()
                    sizes = (size_of(x) for x in op.results if is_tensor(x))
                    require(max(sizes, default=0) <= MOST_ELEMENTS, "the tensor is too large")
            except Exception:  # A guess can fail in any way, inside a user's own op too.
                return None
        if not isinstance(root := results[0].owner, self._roots):
            return None
        block = sketch.block
        block.add_ops([*builder.built, end := ReturnOp(*results)])
        function = FuncOp("main", (block.arg_types, end.operand_types), Region(block))
        return Site(ModuleOp([function]), root, sketch.paths)

    def _results(self, d: Draw) -> list[Tensor]:
        shape, element = d.shape(), d.element()
        if self._pattern is not None and d.pick("formula", (True, True, False)):
            roots = Instance(d).roots(self._pattern, shape, element)
        else:
            d.sketch.shapes.append(shape)
            roots = [d.op(d.pick("root", self._families), shape, element)]
        results: list[Any] = [x for root in roots for x in cast(Any, root.owner).results]
        if d.seldom():  # The ops beneath have other users.
            inner = (x for op in ops.built() if op.operands for x in op.results)
            results += [x for x in inner if x not in results]
        return results
