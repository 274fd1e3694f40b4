"""Has jaxlib convert a file in a process of its own, so that a crash there is an error here."""

import os
import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from ..core.errors import Error
from ..core.positions import Position, SourceName
from ..text.formats import HLO_MODULE, Format, decode, with_newlines

_SCRIPT = Path(__file__).with_name("jaxlib_calls.py")
_INSTALL = "pip install 'jax==0.10.*' flatbuffers"
_REFUSED = 3
_LEAST_SECONDS, _BYTES_PER_SECOND = 60, 1 << 18
_MAY_BE_DAMAGED = "the file may be cut short or damaged, or come from a newer version of JAX"


class _Failed(Exception):
    pass


def require_jax(task: str, *, flatbuffers: bool = False) -> None:
    for name in ["jax", "flatbuffers"][: 1 + flatbuffers]:
        if find_spec(name) is None:
            raise Error(f"cannot {task} without {name}; install it with: {_INSTALL}")


def _convert(function: str, data: bytes) -> bytes:
    seconds = _LEAST_SECONDS + len(data) // _BYTES_PER_SECOND
    try:
        done = subprocess.run(
            [sys.executable, "-P", _SCRIPT, function],
            input=data,
            capture_output=True,
            timeout=seconds,
            env=os.environ | {"JAX_PLATFORMS": "cpu", "JAX_ENABLE_X64": "1", "XLA_FLAGS": ""},
        )
    except subprocess.TimeoutExpired:
        raise _Failed(f"it has not finished after {seconds} seconds") from None
    if done.returncode == _REFUSED:
        raise _Failed(done.stdout.decode(errors="replace"))
    if done.returncode:
        last = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise _Failed(last if done.returncode == 1 else "it crashed")
    return done.stdout


def _summary(failure: _Failed) -> str:
    return " ".join(str(failure).split())[:300]


def to_mlir_text(data: bytes, format: Format, name: str) -> str:
    require_jax(f"read {name}, which is {format.value},", flatbuffers=format is Format.EXPORT)
    try:
        match format:
            case Format.HLO_TEXT:
                text = _read_hlo_text(with_newlines(decode(data, name)), name)
            case Format.HLO_PROTO:
                text = _convert("read_hlo_proto", _module_within(data))
            case _:
                text = _convert("read_export" if format is Format.EXPORT else "read_bytecode", data)
    except _Failed as failure:
        message = f"jaxlib cannot read {name} as {format.value}: {_summary(failure)}"
        raise Error(message, None, [_MAY_BE_DAMAGED]) from None
    return text.decode()


def _read_hlo_text(text: str, name: str) -> bytes:
    source = SourceName.of(name, text)
    if not re.search(r"\bENTRY\b", text):  # XLA would take whichever computation comes last.
        end = Position(source, text.rstrip().count("\n") + 1, 1)
        raise Error("the HLO text has no ENTRY computation; it may be cut short", end)
    try:
        return _convert("read_hlo_text", text.encode())
    except _Failed as failure:
        if found := re.search(r"(\d+):(\d+): error: (.*)", str(failure)):
            at = Position(source, int(found[1]), int(found[2]))
            notes = [] if re.search(r"\n\s*}\s*\Z", text) else ["the text may be cut short"]
            raise Error(f"this is not valid HLO text: {found[3][:300]}", at, notes) from None
        raise


def _module_within(data: bytes) -> bytes:
    """XLA dumps an `HloProto` or an `HloSnapshot`, whose first field leads to the module."""
    while not re.match(HLO_MODULE, data):
        header = re.match(rb"\n([\x80-\xff]*[\0-\x7f])", data)
        size = header and sum((byte & 0x7F) << 7 * i for i, byte in enumerate(header[1]))
        if not header or not size or header.end() + size > len(data):
            raise _Failed("it lacks its end")
        data = data[header.end() : header.end() + size]
    return data


def portable_artifact(text: str) -> bytes:
    """Of a module that has only StableHLO's, Shardy's and func's ops."""
    require_jax("write a StableHLO portable artifact")
    try:
        return _convert("write_artifact", text.encode())
    except _Failed as failure:
        raise Error(f"jaxlib cannot write a portable artifact: {_summary(failure)}") from None
