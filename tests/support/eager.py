"""Compares one tf op with TensorFlow's eager kernel: its shape rule, meaning and legalization."""

import inspect

import numpy as np
import tensorflow as tf
from programs import assert_same, dense_of, function, type_of

import xhlo
from xhlo.dialects.core.base import retype
from xhlo.dialects.core.tensors import dims_of, is_static, with_dims

_TOLERANCES = {"bfloat16": 4e-2, "float16": 6e-3, "float32": 3e-5, "complex64": 3e-5}
_RENAMED = {("Squeeze", "axis"): "squeeze_dims"}
_IN_THE_TYPES = ("num", "num_partitions", "num_split")


class Constant:
    """An operand that is written into the program. Python integers and lists are too, as i32."""

    def __init__(self, value, dtype=None):
        self.array = np.asarray(value, dtype)


def _flattened(operands):
    """Each array, and whether it is a constant. A tuple is a variadic operand."""
    for operand in operands:
        if isinstance(operand, tuple):
            yield from _flattened(operand)
        elif isinstance(operand, np.ndarray | np.generic):
            yield np.asarray(operand), False
        else:
            yield operand.array if isinstance(operand, Constant) else np.int32(operand), True


def run(name, *operands, **attributes):
    """The results of TensorFlow's kernel."""
    op = getattr(tf.raw_ops, name)
    tensors = [[tf.constant(x) for x, _ in _flattened([operand])] for operand in operands]
    given = [xs if isinstance(x, tuple) else xs[0] for xs, x in zip(tensors, operands, strict=True)]
    names = inspect.signature(op).parameters
    results = op(**dict(zip(names, given, strict=False)), **attributes)
    return [np.asarray(x) for x in tf.nest.flatten(results)]


def _spelled(value):
    if isinstance(value, bool | str):
        return str(value).lower() if isinstance(value, bool) else f'"{value}"'
    return f"{value:e} : f32" if isinstance(value, float) else str(value)


def written(name, operands, attributes, results):
    lines, names, arguments = [], [], []
    for i, (array, is_constant) in enumerate(_flattened(operands)):
        names.append(f"%k{i}" if is_constant else f"%{chr(97 + len(arguments))}")
        if is_constant:
            value = f"{{value = {dense_of(array)}}}"
            lines.append(f'%k{i} = "tf.Const"() {value} : () -> {type_of(array)}')
        else:
            arguments.append(array)
    properties = ", ".join(
        f"{_RENAMED.get((name, key), key)} = {_spelled(value)}"
        for key, value in attributes.items()
        if key not in _IN_THE_TYPES and not isinstance(value, tf.DType)
    )
    inputs = ", ".join(type_of(array) for array, _ in _flattened(operands))
    outputs = ", ".join(map(type_of, results))
    call = f'"tf.{name}"({", ".join(names)}) <{{{properties}}}> : ({inputs}) -> ({outputs})'
    lines.append(f"%r:{len(results)} = {call}")
    return function("\n".join(lines), arguments, results), arguments


def _check_shape_rule(module, is_determined):
    """It gives the true shapes, and with less to go on says nothing false."""
    *_, op, _ = module.clone().walk()
    arguments = op.parent.args
    if is_determined:
        inferred = op.infer()
        assert all(map(is_static, inferred if isinstance(inferred, list | tuple) else [inferred]))
    for forget in (lambda x: [None] * len(dims_of(x)), lambda x: None):
        for argument in arguments:
            retype(argument, with_dims(argument, forget(argument)))
            op.verify_()


def agree(name, *operands, expected=None, compared=None, legalizes=True, exact=False, **attributes):
    """`expected` stands in where TensorFlow has no CPU kernel; `compared` counts the results."""
    expected = run(name, *operands, **attributes) if expected is None else expected
    text, arguments = written(name, operands, attributes, expected)
    try:
        module = xhlo.parse(text)
        _check_shape_rule(module, legalizes and not any(x.dtype.kind == "i" for x in arguments))
        runs = {"tf ops": (module, "tensor")}
        if legalizes:
            legal = xhlo.apply(module, "xla-legalize-tf")
            assert not [op.name for op in legal.walk() if op.name.startswith("tf.")]
            runs |= {"mhlo ops": (legal, "tensor"), "loops": (module, "vector")}
        for level, (program, engine) in runs.items():
            text += f"\nrunning as {level}"
            results = xhlo.compile(program, engine=engine).run(*arguments)
            for actual, wanted in list(zip(results, expected, strict=True))[:compared]:
                tolerance = 0 if exact else _TOLERANCES.get(wanted.dtype.name, 1e-10)
                assert_same(actual, wanted, tolerance)
    except Exception as failure:
        failure.add_note(text)
        raise


_random = np.random.default_rng(0)


def reseed():
    _random.bit_generator.state = np.random.default_rng(0).bit_generator.state


def normal(*shape, dtype=np.float32):
    """Random numbers; for integers, small ones of either sign that the type has."""
    kind = np.dtype(dtype).kind
    if kind in "biu":
        return _random.integers(-9 * (kind == "i"), 2 if kind == "b" else 10, shape).astype(dtype)
    values = _random.normal(size=shape) + (1j * _random.normal(size=shape) if kind == "c" else 0)
    return np.asarray(values).astype(dtype)


def indices(limit, *shape, dtype=np.int32):
    return np.asarray(_random.integers(0, limit, shape), dtype)


def pick(*choices):
    return choices[_random.integers(len(choices))]
