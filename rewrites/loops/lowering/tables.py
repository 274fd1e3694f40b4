"""The two ways in which an op can lower. Their rows are in `rows/`."""

from collections.abc import Callable
from typing import Any

from ....dialects.core.discovery import OpTable

_ROWS = f"{__package__}.rows"

ELEMENTS = OpTable[Callable[..., Any]](_ROWS)
"""`(body, op, index) -> scalar`: one element of the result. Such an op fuses into its users."""
NESTS = OpTable[Callable[..., Any]](_ROWS)
"""`(lowering, op) -> buffers`: the nests that compute the results."""
