"""`xhlo-run --profile`: a table of where the time went, and a Chrome trace."""

import json

from xdsl.ir import Operation

from ..dialects import loop
from ..dialects.core.ops import name_of
from ..dialects.core.positions import origin_of
from ..dialects.text.files import write_text
from ..runtime.profiling import Profile, float_operations


def _title(op: Operation) -> str:
    if isinstance(op, loop.LibraryOp):
        return op.routine.data
    if not isinstance(op, loop.NestOp):
        return name_of(op)
    parallel, reduced = (
        "x".join(str(axis.extent) for axis in op.axes if (axis.kind == loop.REDUCE) == is_reduced)
        for is_reduced in (False, True)
    )
    return " ".join(filter(None, ["nest", parallel, reduced and f"reduce {reduced}"]))


def profile_table(profile: Profile) -> str:
    """The slowest come first."""
    whole = sum(total.seconds for total in profile.totals.values())
    rows = [["ms", "share", "GFLOP/s", "calls", "what", "engine", "source"]]
    for op, total in sorted(profile.totals.items(), key=lambda entry: -entry[1].seconds):
        operations = float_operations(op) * total.calls
        rate = f"{operations / total.seconds / 1e9:.1f}" if operations and total.seconds else "-"
        figures = f"{total.seconds * 1000:.3f}", f"{total.seconds / (whole or 1):.1%}", rate
        rows.append([*figures, str(total.calls), _title(op), total.engine, origin_of(op)])
    rows.append([f"{whole * 1000:.3f}", "", "", "", "total", "", ""])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    sides = ">>>><<<"  # Figures to the right, and words to the left.
    layout = "  ".join(f"{{:{side}{width}}}" for side, width in zip(sides, widths, strict=True))
    return "\n".join(layout.format(*row).rstrip() for row in rows)


def write_trace(path: str, profile: Profile) -> None:
    """In the Trace Event Format, which Perfetto and `chrome://tracing` open."""
    origin = profile.events[0].start if profile.events else 0
    events = [
        {
            "name": _title(op),
            "cat": profile.totals[op].engine,
            "ph": "X",
            "ts": (start - origin) * 1e6,
            "dur": seconds * 1e6,
            "pid": 0,
            "tid": 0,
            "args": {"source": origin_of(op)},
        }
        for op, start, seconds in profile.events
    ]
    write_text(path, json.dumps({"traceEvents": events}) + "\n")
