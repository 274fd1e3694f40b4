"""The paddings that the legalizations of convolutions and pools share."""

from collections.abc import Sequence

from ....dialects import mhlo, tf


def margins(windows: Sequence[tf.Window]) -> list[tuple[int, int]]:
    return [(w.low, w.high) for w in windows]


def backward_margins(w: tf.Window, length: int) -> tuple[int, int]:
    """The padding that makes a window over the spread-out gradient give `length` results."""
    return w.extent - 1 - w.low, length + w.low - mhlo.dilated(w.count(length), w.stride)
