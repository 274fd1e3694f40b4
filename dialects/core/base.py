"""What every op on tensors shares: one shape rule that builds, verifies and refines it."""

import re
from abc import ABCMeta
from collections.abc import Callable, Mapping, Sequence
from functools import singledispatch
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self, TypeAlias, TypeVar

from xdsl.ir import Attribute, Dialect, Operation, Region, SSAValue
from xdsl.irdl import AnyAttr, IRDLOperation, OptPropertyDef, irdl_op_definition, traits_def
from xdsl.parser import Parser
from xdsl.printer import Printer
from xdsl.traits import MemoryEffect, Pure

from .elements import QuantizedType, involves_quantized
from .operators import result_def
from .properties import ELEMENTS, Codec, Prop, prop
from .shortcuts import create_plainly, results_for, shorten_accessors
from .tensors import NotKnown, element_of, is_tensor, meet, require, require_runnable

Types: TypeAlias = Attribute | Sequence[Attribute]
OpT = TypeVar("OpT", bound="TensorOp")


class Syntax(Protocol):
    """An op's custom syntax: all that follows its name.

    One that cannot spell every op of its kind has a method `fits(op)`; the rest print generically.
    """

    def parse(self, parser: Parser, kind: "type[TensorOp]") -> "TensorOp": ...

    def print(self, printer: Printer, op: Any) -> None: ...


class _PlainChecks(ABCMeta):
    """xDSL's ops are abstract classes, whose `isinstance` is slow and visits every subclass."""

    __instancecheck__ = type.__instancecheck__
    __subclasscheck__ = type.__subclasscheck__


class BufferOp(IRDLOperation, metaclass=_PlainChecks):
    """An op of the level below tensors."""

    if not TYPE_CHECKING:
        create = classmethod(create_plainly)


class TensorOp(IRDLOperation, metaclass=_PlainChecks):
    PROPS: ClassVar[Mapping[str, Prop]] = {}
    SYNTAX: ClassVar[Syntax | None] = None
    HAS_EFFECTS: ClassVar[bool] = False
    """Whether the op must run even when nothing uses its results."""
    COMMUTES: ClassVar[bool] = False
    """Whether a chain of such ops may take its operands in any order, rounding aside."""
    FOLDS: ClassVar[bool] = True
    """False for the ops that must stay even when all their operands are constants."""
    ONLY_TENSORS: ClassVar[bool] = True
    """False for the ops that also take or give tuples, tokens or scalars."""
    READS_FLOATS: ClassVar[bool] = True
    """Whether its checks may look at the value of a float operand, as at one that holds sizes."""
    MAY_MISSTATE_SHAPES: ClassVar[bool] = False
    """Whether upstream takes any shape for its results, so that a wrong one is `Unrunnable`."""
    RESULT_NAME: ClassVar[str | None] = None
    """The name that MLIR prints for the result in place of a number."""
    if TYPE_CHECKING:  # They hold `Tensor`s, which xDSL's own types cannot say.
        operands: Any
        results: Any
    else:
        create = classmethod(create_plainly)
    NAMES_RESULTS: ClassVar[bool] = False
    """Whether it prints several results under their declared names."""

    def infer(self) -> Types:
        """Check the op, and say all that its operands and properties imply about its results.

        It runs before the results exist when the op is built without a type.
        """
        return []

    def check_runnable(self) -> None:
        """The checks that upstream lacks. They come last, so that they hide none that it has."""

    def may_fail(self) -> bool:
        """Whether some values make it raise. It may still be merged with a twin, or repeated."""
        return False

    def passed_on(self) -> Sequence[SSAValue]:
        """The values that its first results merely repeat."""
        return ()

    @classmethod
    def make(
        cls,
        *operands: SSAValue,
        type: Types | None = None,
        regions: Sequence[Region] = (),
        **properties: object,
    ) -> Self:
        """Build the op from Python values. `type` is needed only where `infer` cannot tell."""
        encoded = {
            (field := cls._property(name)).key: field.encode(value)
            for name, value in properties.items()
            if value is not None
        }
        op = cls.create(operands=operands, properties=encoded, regions=regions)
        try:
            types = _infer(op) if type is None else _listed(type)
        except Exception:
            op.drop_all_references()
            raise
        op.results = results_for(op, types)
        return op

    @classmethod
    def _property(cls, name: str) -> Prop:
        if (field := cls.PROPS.get(name) or cls.PROPS.get(f"{name}_")) is None:
            known = ", ".join(x.key for x in cls.PROPS.values()) or "none"
            raise TypeError(f"{cls.name} has no property '{name}'; it has {known}")
        return field

    def inferred_types(self) -> Sequence[Attribute]:
        """The declared result types, refined by what `infer` knows."""
        declared = self.result_types
        try:
            inferred = _infer(self)
        except NotKnown:
            inferred = declared
        fits = len(inferred) == len(declared)
        require(fits, "expects {} results, but has {}", len(inferred), len(declared))
        refined: list[Attribute] = []
        for actual, expected in zip(declared, inferred, strict=True):
            if (met := meet(actual, expected)) is None:
                is_lax = self.MAY_MISSTATE_SHAPES and element_of(actual) == element_of(expected)
                check = require_runnable if is_lax else require
                check(False, "expects result type {}, but has {}", expected, actual)
            refined.append(met or actual)
        self.check_runnable()
        return refined

    def refine_types(self) -> None:
        for result, type in zip(self.results, self.inferred_types(), strict=True):
            retype(result, type)

    def declared_element(self, default: Attribute) -> Attribute:
        """For ops that may choose their result's element type."""
        return element_of(self.results[0]) if self.results else default

    def verify_(self) -> None:
        for name in self.PROPS:
            getattr(self, name)  # Reading a property checks it.
        if self.ONLY_TENSORS:
            for value in (*self.operands, *self.results):
                require(is_tensor(value), "expects a tensor, but got {}", value)
        self.inferred_types()

    @classmethod
    def parse(cls, parser: Parser) -> Self:
        if cls.SYNTAX is None:
            parser.raise_error(f"'{cls.name}' has no custom syntax; quote its name")
        return cls.SYNTAX.parse(parser, cls)  # pyright: ignore[reportReturnType]


class ConstantLike(TensorOp):
    result = result_def()
    value = prop(ELEMENTS)

    def infer(self) -> Types:
        return self.value.type


class IdentityLike(TensorOp):
    """An op whose results have the values of its operands."""

    def infer(self) -> Types:
        return self.operand_types

    def passed_on(self) -> Sequence[SSAValue]:
        return self.operands


class Elementwise(TensorOp):
    """An op whose result at an index depends only on its operands at that index."""

    NUMPY: ClassVar[Callable[..., Any] | None] = None
    """Its meaning, where NumPy has it as it is. Any other is a row under `runtime/tensor`."""


def properties_of(op: TensorOp) -> dict[str, Any]:
    """The properties that an op has, as `make` takes them."""
    return {name: getattr(op, name) for name, x in op.PROPS.items() if x.key in op.properties}


def retype(value: SSAValue, type: Attribute) -> None:
    """Change a type in place. xDSL's way makes a new value, which every table would lose."""
    value._type = type


def _listed(types: Types) -> Sequence[Attribute]:
    return [types] if isinstance(types, Attribute) else types


@singledispatch
def infer_quantized(op: TensorOp) -> Types:
    """`infer`, for an op on quantised tensors. A dialect that computes on them registers a rule."""
    return op.infer()


def _infer(op: TensorOp) -> Sequence[Attribute]:
    if not involves_quantized(op):
        return _listed(op.infer())
    for value in *op.operands, *op.results:
        if isinstance(element := getattr(value.type, "element_type", None), QuantizedType):
            element.require_fits(value.type)
    return _listed(infer_quantized(op))


def _print_custom(op: TensorOp, printer: Printer) -> None:
    assert op.SYNTAX is not None
    op.SYNTAX.print(printer, op)


def define(name: str, **settings: object) -> Callable[[type[OpT]], type[OpT]]:
    """Define an op through xDSL's IRDL. `syntax=x` sets the class's `SYNTAX`, and so on."""

    def decorate(cls: type[OpT]) -> type[OpT]:
        cls.name = name
        irdl_op_definition(cls)
        for key, value in settings.items():
            assert hasattr(cls, key.upper()), f"{name} has no setting '{key}'"
            setattr(cls, key.upper(), value)
        fields = {key: x for base in reversed(cls.__mro__) for key, x in vars(base).items()}
        cls.PROPS = {key: field for key, field in fields.items() if isinstance(field, Prop)}
        definition = cls.get_irdl_definition()
        for field in cls.PROPS.values():
            definition.properties[field.key] = OptPropertyDef(AnyAttr())
        if not (cls.HAS_EFFECTS or definition.regions or cls.has_trait(MemoryEffect)):
            cls.traits = traits_def(*cls.traits, Pure())
        shorten_accessors(cls)
        if cls.SYNTAX is not None and not getattr(cls, "GENERIC_IN_MHLO", False):
            cls.print = _print_custom  # pyright: ignore[reportAttributeAccessIssue]
        return cls

    return decorate


def member(family: type[OpT], name: str, **settings: object) -> type[OpT]:
    """Define an op that differs from the rest of its family only in its settings."""
    words = re.split("[_-]", Dialect.split_name(name)[1])
    class_name = "".join(word[0].upper() + word[1:] for word in words) + "Op"
    cls: Any = type(class_name, (family,), {"__module__": family.__module__})
    return define(name, **settings)(cls)


def dialect_in(namespace: Mapping[str, object], name: str) -> Dialect:
    """The ops, types and attributes that a module defines or imports, itself or by a codec."""
    found = (x.definition if isinstance(x, Codec) else x for x in namespace.values())
    classes = dict.fromkeys(x for x in found if isinstance(x, type))
    own = [x for x in classes if str(vars(x).get("name")).startswith(f"{name}.")]
    # A failing `issubclass` would ask each subclass of xDSL's abstract classes in turn.
    ops, attributes = ([x for x in own if kind in x.__mro__] for kind in (Operation, Attribute))
    return Dialect(name, ops, attributes)
