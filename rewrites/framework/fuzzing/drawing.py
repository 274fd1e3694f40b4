"""Draws a valid program from its root down: each op asks for the operands that would suit it."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from enum import Enum, auto
from functools import cache
from itertools import combinations, permutations
from typing import Any, TypeAlias, TypeVar, cast

from numpy.typing import ArrayLike
from xdsl.dialects.builtin import f32, i8, i32, i64
from xdsl.ir import Attribute, Block, SSAValue

from ....dialects import mhlo
from ....dialects.core.base import TensorOp
from ....dialects.core.dense import dense
from ....dialects.core.discovery import OpTable
from ....dialects.core.elements import Kind, kind_of
from ....dialects.core.operators import Tensor
from ....dialects.core.permutation import Permutation
from ....dialects.core.tensors import Shape, require, tensor_type
from ....dialects.registry import find_op
from .. import ops
from . import constants
from .choices import Choices, Key, Path
from .vocabulary import Vocabulary, members_of

T = TypeVar("T")

Recipe: TypeAlias = Callable[["Draw", Any, Shape, Attribute], Tensor]
"""Builds an op of a class. It aims at a shape and an element type, but may give others."""
RECIPES = OpTable[Recipe](f"{__package__}.recipes")

MOST_ELEMENTS = 1 << 16
_DEEPEST = 8
_HIGHEST_RANK = 5
_INDICES = i32, i32, i64, i8, constants.ui8, constants.ui32
_SIZES = 2, 3, 1, 4, 3, 2, 5, 6
LONG_SIZES = 130, 300
"""They are past what 8 bits can count, with a sign and without."""
_RARE_SIZES = 0, 0, 0, 0, 7, 8, 8, 12, 17, *LONG_SIZES
_BYSTANDERS = (
    *(mhlo.AddOp, mhlo.MulOp, mhlo.SubtractOp, mhlo.MaxOp, mhlo.NegOp, mhlo.AbsOp, mhlo.SelectOp),
    *(mhlo.ConvertOp, mhlo.BroadcastInDimOp, mhlo.ReshapeOp, mhlo.TransposeOp, mhlo.IotaOp),
)
"""Producers that a rule may meet without naming them."""


class Source(Enum):
    """Where a value comes from, if not from a new op of some class."""

    ARGUMENT = auto()
    SPLAT = auto()
    CONSTANT = auto()
    TWIN = auto()
    """It is a value that the program has already."""
    USUAL = auto()
    """It is the number that such an operand mostly is, like the 0 that a sum starts from."""


class Sketch:
    """What the parts of one program share while it is drawn."""

    def __init__(self, choices: Choices, vocabulary: Vocabulary, *, is_tf: bool) -> None:
        self.choices, self.vocabulary = choices, vocabulary
        self.constant_op: Any = find_op("tf.Const") if is_tf else mhlo.ConstantOp
        self.block = Block()
        self.paths: dict[SSAValue, Path] = {}
        self.shapes: list[Shape] = []


@cache
def _orders(rank: int) -> list[Permutation]:
    require(rank <= _HIGHEST_RANK, "the rank is too high")
    return list(map(Permutation, permutations(range(rank))))


@cache
def _subsets(rank: int) -> list[tuple[int, ...]]:
    counts = [*range(1, rank + 1), 0]
    return [axes for count in counts for axes in combinations(range(rank), count)]


class Draw:
    """Makes the choices of one op. The first option of each is the plainest."""

    def __init__(self, sketch: Sketch, path: Path = ()) -> None:
        self.sketch, self.vocabulary, self._path = sketch, sketch.vocabulary, path
        self._counts = Counter[str]()

    def _next(self, label: str) -> int:
        self._counts[label] += 1
        return self._counts[label] - 1

    def pick(
        self, label: str, options: Sequence[T], rare: Sequence[T] = (), *, is_open: bool = False
    ) -> T:
        require(options, "there is no {} to choose", label)
        key = Key(self._path, label, self._next(label))
        return self.sketch.choices.pick(key, options, rare, is_open=is_open)

    # Numbers and types

    def between(self, low: int, high: int, rare: Sequence[int] = ()) -> int:
        return self.pick("int", range(low, high + 1), rare)

    def one_of(self, *options: T) -> T:
        """For options that depend on other choices, or that cannot be compared."""
        return options[self.pick("place", range(len(options)))]

    def flag(self) -> bool:
        return self.pick("flag", (False, True))

    def seldom(self) -> bool:
        return self.pick("seldom", [False], [True])

    def size(self) -> int:
        named = [n + step for n in self.vocabulary.sizes if n <= MOST_ELEMENTS for step in (0, 1)]
        return self.pick("size", _SIZES, [*_RARE_SIZES, *named * 3])

    def shape(self) -> Shape:
        named = [x for x in self.vocabulary.tuples if min(x) >= 0]
        if shape := self.pick("shape", [None, None, *named], is_open=True):
            return shape
        rank = self.pick("rank", (1, 2, 2, 3, 3, 0, 4))
        if self.pick("equal sizes", (False, False, False, True)):
            return (self.size(),) * rank
        return tuple(self.size() for _ in range(rank))

    def order(self, rank: int) -> Permutation:
        return self.pick("order", _orders(rank))

    def axis(self, rank: int) -> int:
        return self.between(0, rank - 1)

    def axes(self, rank: int) -> tuple[int, ...]:
        """In ascending order."""
        return self.pick("axes", _subsets(rank))

    def element(self, kinds: Kind | None = None, wish: Attribute | None = None) -> Attribute:
        kinds = kinds or Kind.ANY
        if wish is not None and kind_of(wish) in kinds:
            return wish
        options = f32, i32, *constants.ELEMENTS, *self.vocabulary.elements * 3
        return self.pick("element", [x for x in options if kind_of(x) in kinds])

    def index_element(self) -> Attribute:
        return self.pick("index element", _INDICES)

    # Values

    def beneath(self, step: Hashable) -> "Draw":
        require(len(self._path) < _DEEPEST, "the program is too deep")
        return Draw(self.sketch, (*self._path, step))

    def operand(self, shape: Sequence[int], element: Attribute, usual: str = "") -> Tensor:
        """`usual` spells the number that it mostly is."""
        return self.beneath(self._next("operand")).value(tuple(shape), element, usual)

    def like(self, x: Tensor) -> Tensor:
        return self.operand(x.shape, x.element)

    def value(self, shape: Shape, element: Attribute, usual: str = "") -> Tensor:
        fits = min(shape, default=0) >= 0 and math.prod(shape) <= MOST_ELEMENTS
        require(fits, "cannot draw a tensor of shape {}", shape)
        sketch, source = self.sketch, self._source(has_usual=bool(usual))
        sketch.shapes.append(shape)
        if source is Source.TWIN and (twins := self._twins(shape, element)):
            return self.one_of(*twins)
        if source is Source.SPLAT or (source is Source.USUAL and usual):
            x = self.splat(shape, element, usual if source is Source.USUAL else "")
        elif source is Source.CONSTANT:
            fill, seed = self.pick("fill", constants.FILLS), self.pick("seed", range(16))
            x = self.constant(constants.tensor(fill, seed, shape, element), element)
        elif isinstance(source, Source):
            place = len(sketch.block.args)
            x = cast(Tensor, sketch.block.insert_arg(tensor_type(shape, element), place))
        else:
            x = self.op(source, shape, element)
        sketch.paths[x] = self._path
        return x

    def _source(self, *, has_usual: bool) -> Source | type:
        """An op grows less likely with depth, unless the rule is seen to ask for it."""
        families = self.vocabulary.families
        options: list[Any] = [Source.USUAL] * 8 * has_usual + [Source.ARGUMENT] * 4
        options += [Source.SPLAT, Source.SPLAT, Source.TWIN, Source.CONSTANT]
        if len(self._path) <= 2:
            options = options * (1 + len(families) // 4) * len(self._path) + families
        return self.pick("source", options, [*families, *_BYSTANDERS], is_open=True)

    def _twins(self, shape: Shape, element: Attribute) -> list[Tensor]:
        """One of another shape may yet suit the op, as it does a second slice."""
        values: list[Any] = list(self.sketch.paths)
        alike = [x for x in values if x.element == element and x.rank == len(shape)]
        return sorted(alike, key=lambda x: x.shape != shape)

    def op(self, family: type, shape: Shape, element: Attribute) -> Tensor:
        kind: type[TensorOp] = self.pick("op", members_of(family))
        recipe = RECIPES.get(kind)
        assert recipe is not None
        return recipe(self, kind, shape, element)

    def number(self) -> str:
        """A spelling for `constants.number`."""
        named = self.vocabulary.numbers
        beside = [repr(y) for x in named for y in (x + 1, x - 1, -x)]
        usual = [*constants.USUAL, *map(repr, named * 2)]
        return self.pick("number", usual, [*constants.RARE, *beside])

    def splat(self, shape: Shape, element: Attribute, spelling: str = "") -> Tensor:
        return self.constant(constants.number(spelling or self.number(), element), element, shape)

    def constant(self, values: ArrayLike, element: Attribute, shape: Shape | None = None) -> Tensor:
        return ops.make(self.sketch.constant_op, value=dense(values, element, shape))

    def integers(self, values: ArrayLike) -> Tensor:
        """A constant that says what an op is to do, such as a list of axes."""
        return self.constant(values, self.pick("width", [i32], [i64]))
