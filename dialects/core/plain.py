"""Attributes as plain Python values, for the ops and dictionaries that have no codec."""

from collections.abc import Mapping
from typing import Any, cast

import numpy as np
from xdsl.dialects import builtin
from xdsl.ir import Attribute

from .dense import Dense, dense, to_array


def to_python(attr: Any) -> Any:
    """An attribute that has no plain form stays as it is."""
    match attr:
        case builtin.IntegerAttr() if attr.type == builtin.i1:
            return bool(attr.value.data)
        case builtin.IntegerAttr() | builtin.FloatAttr():
            return attr.value.data
        case builtin.StringAttr():
            return attr.data
        case builtin.ArrayAttr():
            return tuple(map(to_python, attr.data))
        case builtin.DenseArrayBase():
            return tuple(attr.iter_values())
        case builtin.DictionaryAttr():
            return {key: to_python(x) for key, x in attr.data.items()}
    return to_array(attr) if isinstance(attr, Dense) else attr


def to_attribute(value: Any) -> Attribute:
    """Numbers take 64 bits."""
    value = cast(Any, value.item() if isinstance(value, np.generic) else value)
    match value:
        case Attribute():
            return value
        case bool(flag):
            return builtin.BoolAttr.from_bool(flag)
        case int(number):
            return builtin.IntegerAttr(number, builtin.i64)
        case float(number):
            return builtin.FloatAttr(number, builtin.f64)
        case str(text):
            return builtin.StringAttr(text)
        case list() | tuple() | range():
            return builtin.ArrayAttr(map(to_attribute, value))
        case Mapping():
            return builtin.DictionaryAttr({key: to_attribute(x) for key, x in value.items()})
        case np.ndarray():
            return dense(value)
    raise TypeError(f"no attribute holds a {type(value).__name__}")
