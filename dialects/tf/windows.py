"""What TensorFlow's convolutions and pools share: data formats, and windows with their padding."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from ..core.elements import Kind
from ..core.properties import INT_LIST, STRING, one_of, optional, prop
from ..core.tensors import Dim, NotKnown, require
from .base import ArrayOp

FORMATS_3D = ("NDHWC", "NCDHW")


class Window(NamedTuple):
    """How a window slides along one axis."""

    size: int
    stride: int
    dilation: int
    low: int
    high: int

    @property
    def extent(self) -> int:
        return (self.size - 1) * self.dilation + 1

    def count(self, length: int) -> int:
        """The number of places that it takes on an axis."""
        return max(self._slack(length) // self.stride + 1, 0)

    def fits(self, length: int) -> bool:
        """TensorFlow rounds the count toward zero, and only then refuses a negative one."""
        return self._slack(length) > -2 * self.stride

    def _slack(self, length: int) -> int:
        return self.low + length + self.high - self.extent


class WindowedOp(ArrayOp):
    ACCEPTS: ClassVar = Kind.REAL
    FORMATS: ClassVar[tuple[str, ...]] = ("NHWC", "NCHW")

    strides = prop(INT_LIST)
    padding = prop(one_of("SAME", "VALID", "EXPLICIT"))
    explicit_paddings = prop(INT_LIST, ())
    data_format = optional(STRING)

    @property
    def layout(self) -> str:
        layout = self.data_format or self.FORMATS[0]
        require(layout in self.FORMATS, "data_format {} must be one of {}", layout, self.FORMATS)
        return layout

    @property
    def rank(self) -> int:
        return len(self.layout)

    @property
    def channel_axis(self) -> int:
        return self.layout.index("C")

    @property
    def spatial_axes(self) -> tuple[int, ...]:
        return tuple(axis for axis, name in enumerate(self.layout) if name not in "NC")

    def per_axis(self, values: Sequence[int], what: str) -> Sequence[int]:
        is_valid = len(values) == self.rank and min(values) >= 1
        require(is_valid, "{} {} must be {} positive integers", what, values, self.rank)
        return values

    def margins(self) -> list[tuple[int, ...]]:
        """The explicit padding of each axis."""
        given = self.explicit_paddings
        count = 2 * self.rank if self.padding == "EXPLICIT" else 0
        is_valid = len(given) == count and min(given, default=0) >= 0
        template = "explicit_paddings {} must be {} sizes for padding {}"
        require(is_valid, template, given, count, self.padding)
        pairs = [given[2 * axis : 2 * axis + 2] or (0, 0) for axis in range(self.rank)]
        is_spatial = not any(pairs[0] + pairs[self.channel_axis])
        require(is_spatial, "explicit_paddings {} must not pad the batch or channels", given)
        return pairs

    def window(self, axis: int, length: Dim, size: Dim, dilation: int = 1) -> Window:
        stride = self.per_axis(self.strides, "strides")[axis]
        low, high = self.margins()[axis]
        if size is None:
            raise NotKnown("the size of the window is unknown")
        window = Window(size, stride, dilation, low, high)
        if self.padding != "SAME":
            fits = length is None or window.fits(length)
            require(fits, "a window of {} does not fit an axis of {}", window.extent, length)
            return window
        if length is None and stride > 1:
            raise NotKnown("SAME padding depends on a size that is unknown")
        total = max(window.extent - ((length or 0) % stride or stride), 0)
        return window._replace(low=total // 2, high=total - total // 2)

    def window_count(self, axis: int, length: Dim, size: Dim, dilation: int = 1) -> Dim:
        try:
            window = self.window(axis, length, size, dilation)
        except NotKnown:
            return None
        return None if length is None else window.count(length)
