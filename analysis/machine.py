"""What schedules know about a processor, and the block sizes that follow from it."""

import importlib
import math
import platform
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple


@dataclass(frozen=True)
class Machine:
    vector_bits: int = 128
    fma_latency: int = 8
    fma_throughput: int = 1
    """The fused multiply-adds that start in each cycle."""
    l1_bytes: int = 32 << 10
    l1_ways: int = 8
    l2_bytes: int = 256 << 10
    l2_ways: int = 8
    registers: int = 0
    """Vector registers. If they are known, tiles grow to fill them and are fitted to the shape."""

    def lanes(self, element_bytes: int) -> int:
        return self.vector_bits // (8 * element_bytes) or 2


MACHINES = {
    "sandybridge": Machine(256),
    "zen3": Machine(256, fma_latency=4, fma_throughput=2, l2_bytes=512 << 10),
}


class BlockSizes(NamedTuple):
    """An `mr` by `nr` tile of the result is in registers. The others bound the packed blocks."""

    mr: int
    nr: int
    kc: int | None
    """`None`, like `mc` and `nc`, where the caches have too few ways to be blocked for."""
    mc: int | None
    nc: int | None


def block_sizes(machine: Machine, element_bytes: int) -> BlockSizes:
    """The analytical model of BLIS, by Low, Igual, Smith and Quintana-Ortí."""
    lanes = machine.lanes(element_bytes)
    in_flight = lanes * machine.fma_latency * machine.fma_throughput
    nr = math.ceil(math.sqrt(in_flight) / lanes) * lanes
    mr = max(1, in_flight // nr)
    ways_for_a = (machine.l1_ways - 1) * mr // (mr + nr)
    kc = ways_for_a * machine.l1_bytes // (mr * machine.l1_ways * element_bytes)
    if kc == 0 or min(machine.l1_ways, machine.l2_ways) <= 2:
        return BlockSizes(mr, nr, None, None, None)
    mc = (machine.l2_ways - 2) * machine.l2_bytes // (kc * element_bytes * machine.l2_ways)
    return BlockSizes(mr, nr, kc, max(mc, mr), 256 * nr)


@cache
def host() -> Machine:
    numpy_core = importlib.import_module("numpy._core._multiarray_umath")
    features = getattr(numpy_core, "__cpu_features__", {})
    bits = 512 if features.get("AVX512_SKX") else 256 if features.get("AVX2") else 128
    is_x86 = platform.machine().lower() in ("x86_64", "amd64", "i386", "i686")
    registers = 16 if is_x86 and bits < 512 else 32
    return Machine(bits, fma_latency=4, fma_throughput=2, registers=registers, **_host_caches())


def _host_caches() -> dict[str, int]:
    """The fields of `Machine` that Linux reports for the data caches."""
    fields: dict[str, int] = {}
    for entry in sorted(Path("/sys/devices/system/cpu/cpu0/cache").glob("index*")):
        with suppress(OSError, ValueError):
            level, kind, size, ways = (
                (entry / name).read_text().strip()
                for name in ("level", "type", "size", "ways_of_associativity")
            )
            count = int(size.removesuffix("K")) << 10
            if level in ("1", "2") and kind != "Instruction" and count and int(ways):
                fields |= {f"l{level}_bytes": count, f"l{level}_ways": int(ways)}
    return fields
