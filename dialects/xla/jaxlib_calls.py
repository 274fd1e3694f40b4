"""All that we ask of jaxlib's readers and writers, and so all of its private names that we use.

They are those of JAX 0.10. jaxlib may abort on a damaged file, so this runs as a script in a
process of its own: `jaxlib_calls.py FUNCTION` converts stdin to stdout. It imports nothing of xhlo.
"""

import math
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np
from jaxlib import _hlo, _jax  # pyright: ignore[reportAttributeAccessIssue]
from jaxlib.mlir import ir as _ir
from jaxlib.mlir._mlir_libs import _jax_mlir_ext
from jaxlib.mlir.dialects import chlo, func, mhlo, sdy, stablehlo

ir: Any = _ir

_ELIDED = "xhlo.elided"
_LAYOUT_ATTRIBUTE = re.compile(
    r"xla_shape|result_layout|output_operand_aliasing|mhlo\.xla_entry_computation_\w+"
)


def _context() -> Any:
    """As JAX makes it. Importing JAX would take longer than most conversions."""
    context, registry = ir.Context(), ir.DialectRegistry()
    _jax_mlir_ext.register_dialects(registry)
    context.append_dialect_registry(registry)
    for dialect in chlo, sdy, stablehlo:
        dialect.register_dialect(context)
    mhlo.register_mhlo_dialect(context)
    context.load_all_available_dialects()
    context.allow_unregistered_dialects = True
    return context


def initialize_lapack() -> None:
    """JAX does so only when it lowers a call of its own."""
    from jaxlib.cpu import _lapack  # pyright: ignore[reportAttributeAccessIssue]

    _lapack.initialize()


def ops_in(root: Any) -> list[Any]:
    found: list[Any] = []
    root.operation.walk(lambda op: found.append(op) or ir.WalkResult.ADVANCE)
    return found


def _text(module: Any) -> bytes:
    module.operation.verify()
    return module.operation.get_asm(binary=True, enable_debug_info=True)


def _deserialized(data: bytes) -> Any:
    if not re.match(rb"(?s).{5,13}StableHLO_v", data):
        return ir.Module.parse(data)
    module = _jax.mlir.deserialize_portable_artifact(data, ir.Context.current)
    for op in ops_in(module):  # An artifact turns each symbol that it does not know into a string.
        for key in {"xhlo.backward", "xhlo.forward"}.intersection(op.attributes):
            op.attributes[key] = ir.FlatSymbolRefAttr.get(op.attributes[key].value)
    return module


def read_bytecode(data: bytes) -> bytes:
    return _text(_deserialized(data))


def write_artifact(text: bytes) -> bytes:
    """For the version that `jax.export` writes, which a consumer up to four weeks older reads."""
    age = stablehlo.StablehloCompatibilityRequirement.WEEK_4
    version = stablehlo.get_version_from_compatibility_requirement(age)
    return _jax.mlir.serialize_portable_artifact(ir.Module.parse(text), version, True)


def read_hlo_text(data: bytes) -> bytes:
    # XLA's parser would make up the values of the constants that its printer left out.
    stand_in = f'custom-call(), custom_call_target="{_ELIDED}"'
    text = data.decode().replace("constant({...})", stand_in)
    return read_hlo_proto(_hlo.hlo_module_from_text(text).as_serialized_hlo_module_proto())


def read_hlo_proto(data: bytes) -> bytes:
    computation = _hlo.XlaComputation(data)
    _refuse_tiled_bitcasts(computation.as_hlo_module())
    module = ir.Module.parse(_jax.mlir.xla_computation_to_mlir_module(computation))
    for op in ops_in(module):
        with op.location, nullcontext() if op == module.operation else ir.InsertionPoint(op):
            value = _without_layouts(op)
        if value is None:  # A rewrite would leave the layouts stale.
            for key in filter(_LAYOUT_ATTRIBUTE.fullmatch, list(op.attributes)):
                del op.attributes[key]
        else:
            op.result.replace_all_uses_with(value)
            op.erase()
    return _text(module)


def _without_layouts(op: Any) -> Any:
    """The value of an op that is about memory or the schedule, or that stands for a constant."""
    match op.name:
        case "mhlo.copy" | "mhlo.add_dependency":
            return op.operands[0]
        case "mhlo.bitcast":
            return _bitcast(op)
        case "stablehlo.custom_call" if op.opview.call_target_name.value == _ELIDED:
            elided = f"dense_resource<__elided__> : {op.result.type}"
            return stablehlo.constant(ir.Attribute.parse(elided))
    return None


def _bitcast(op: Any) -> Any:
    """Put the axes in the order of memory, cut that memory anew, and put the new axes back."""
    x, type = op.operands[0], op.result.type
    source, target = (
        np.array(op.attributes[key])[::-1].tolist() for key in ("source_layout", "result_layout")
    )
    x = stablehlo.transpose(x, source) if source != sorted(source) else x
    stored = [type.shape[axis] for axis in target]
    if x.type.element_type != type.element_type:
        old, new = math.prod(x.type.shape), math.prod(stored)
        wide = min(old, new)  # The narrower type has an axis for the parts of a wide element.
        before, after = ([wide] if n == wide else [wide, n // wide] for n in (old, new))
        converted = ir.RankedTensorType.get(after, type.element_type)
        x = stablehlo.bitcast_convert(converted, _reshaped(x, before))
    x = _reshaped(x, stored)
    return stablehlo.transpose(x, np.argsort(target).tolist()) if target != sorted(target) else x


def _reshaped(x: Any, shape: list[int]) -> Any:
    type = ir.RankedTensorType.get(shape, x.type.element_type)
    return x if type == x.type else stablehlo.reshape(type, x)


def _refuse_tiled_bitcasts(module: Any) -> None:
    """MHLO keeps only the order of the axes of a layout."""
    for op in (op for computation in module.computations() for op in computation.instructions()):
        if op.opcode == _hlo.HloOpcode.kBitcast:
            shapes = (x.to_string().partition(" = ")[2].split()[0] for x in (op, *op.operands()))
            if any(":T(" in shape for shape in shapes):
                advice = "use the dump from before optimisation"
                raise ValueError(f"%{op.name} is a bitcast between tiled layouts; {advice}")


def read_export(data: bytes) -> bytes:
    """With the arguments of `Exported.call`. `deserialize` would need the user's classes."""
    from jax._src.export.serialization_generated import Exported

    exported = Exported.GetRootAsExported(data)
    name = exported.FunctionName() or b""
    if name + b"\0" not in data[-len(name) - 4 :]:
        raise ValueError("it lacks its end")  # A flatbuffer is written backwards, the name first.
    inner, count = _module_of(exported), exported.InAvalsLength()
    is_plain = exported.PlatformsLength() == 1 and len(_kept(exported)) == count
    if (is_plain and not exported.Vjp()) or exported.OrderedEffectsLength():
        return _text(inner)
    module, main = ir.Module.create(), ir.SymbolTable(inner.operation)["main"]
    for key in inner.operation.attributes:
        module.operation.attributes[key] = inner.operation.attributes[key]
    types = [_type_of(exported.InAvals(i)) for i in range(count)]
    entry = _define(module, "main", types, lambda xs: _call(module, exported, inner, xs))
    if "res_attrs" in main.attributes:
        entry.attributes["res_attrs"] = main.attributes["res_attrs"]
    if exported.Vjp():
        entry.attributes["xhlo.jax_gradients"] = ir.UnitAttr.get()
    return _text(module)


def _module_of(exported: Any) -> Any:
    return _deserialized(exported.MlirModuleSerializedAsNumpy().tobytes())


def _kept(exported: Any) -> list[int]:
    return [exported.ModuleKeptVarIdx(i) for i in range(exported.ModuleKeptVarIdxLength())]


def _type_of(saved: Any) -> Any:
    from jax._src.core import physical_aval
    from jax._src.export.serialization import _deserialize_aval
    from jax._src.export.shape_poly import SymbolicScope
    from jax.interpreters import mlir

    aval = physical_aval(_deserialize_aval(saved, scope=SymbolicScope(()), sharding=None))
    shape = [n if isinstance(n, int) else ir.ShapedType.get_dynamic_size() for n in aval.shape]
    return ir.RankedTensorType.get(shape, mlir.dtype_to_ir_type(aval.dtype))


def _define(module: Any, name: str, types: Sequence[Any], body: Callable[..., Any]) -> Any:
    function: Any = func.FuncOp(name, (types, []), ip=ir.InsertionPoint(module.body))
    with ir.InsertionPoint(block := function.add_entry_block()):
        func.ReturnOp(results := body(list(block.arguments)))
    signature = ir.FunctionType.get(types, [x.type for x in results])
    function.attributes["function_type"] = ir.TypeAttr.get(signature)
    return function


def _call(module: Any, exported: Any, inner: Any, xs: list[Any]) -> list[Any]:
    """Take the CPU's path, or else the first platform's."""
    from jax.interpreters import mlir

    signature = ir.SymbolTable(inner.operation)["main"].type
    platforms = [exported.Platforms(i) for i in range(exported.PlatformsLength())]
    operands = [xs[i] for i in _kept(exported)]
    if len(platforms) > 1:
        index = platforms.index(b"cpu") if b"cpu" in platforms else 0
        value = ir.Attribute.parse(f"dense<{index}> : {signature.inputs[0]}")
        operands.insert(0, stablehlo.constant(value))
    name = mlir.merge_mlir_modules(module, "exported", inner)
    ys = list(func.CallOp(signature.results, name, operands).results)
    return _with_gradient(module, exported.Vjp(), name, xs, ys) if exported.Vjp() else ys


def _with_gradient(module: Any, vjp: Any, name: str, xs: list[Any], ys: list[Any]) -> list[Any]:
    """Mark the results of a call with the gradient that was saved along with it."""

    def inexact(values: list[Any]) -> list[int]:
        elements = (x.type.element_type for x in values)
        return [i for i, x in enumerate(elements) if not isinstance(x, ir.IntegerType)]

    inputs, outputs = inexact(xs), inexact(ys)
    if not (inputs and outputs):
        return ys
    values, varied = [*xs, *ys], [len(xs) + i for i in outputs]
    order = [*varied, *inputs, *(i for i in range(len(values)) if i not in varied + inputs)]

    def backward(arguments: list[Any]) -> list[Any]:
        given = dict(zip(order + varied, arguments, strict=True))  # Cotangents oust the results.
        # The cotangent of an integer is not read, but it has the integer's shape.
        typed = [stablehlo.convert(_type_of(vjp.InAvals(i)), given[i]) for i in range(len(values))]
        gradients = _call(module, vjp, _module_of(vjp), typed)
        return [gradients[i] for i in inputs]

    function = _define(module, f"{name}.vjp", [values[i].type for i in order + varied], backward)
    function.attributes["sym_visibility"] = ir.StringAttr.get("private")
    barrier = stablehlo.OptimizationBarrierOp([values[i] for i in order])
    barrier.attributes["xhlo.backward"] = ir.FlatSymbolRefAttr.get(f"{name}.vjp")
    marked = dict(zip(outputs, barrier.results, strict=False))
    return [marked.get(i, y) for i, y in enumerate(ys)]


if __name__ == "__main__":
    with _context(), ir.Location.unknown():
        try:
            sys.stdout.buffer.write(globals()[sys.argv[1]](sys.stdin.buffer.read()))
        except Exception as failure:
            sys.stdout.write(str(failure) or type(failure).__name__)
            sys.exit(3)
