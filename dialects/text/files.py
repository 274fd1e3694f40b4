"""Reading files within the size limit, and writing them whole or not at all."""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ..core.errors import Error, UsageError
from ..core.limits import MAX_FILE_BYTES, describe_bytes

STANDARD_STREAM = "-"


def display_name(path: str | os.PathLike[str]) -> str:
    return "<stdin>" if path == STANDARD_STREAM else os.fspath(path)


def read_bytes(path: str | os.PathLike[str]) -> bytes:
    name = display_name(path)
    try:
        if path == STANDARD_STREAM:
            return _read_within_limit(sys.stdin.buffer, name)
        _check_size(os.stat(path).st_size, name)
        with open(path, "rb") as file:
            return _read_within_limit(file, name)
    except OSError as failure:
        raise Error(f"cannot read {name}: {failure.strerror}") from None


def _read_within_limit(stream: BinaryIO, name: str) -> bytes:
    chunks, size = list[bytes](), 0
    while chunk := stream.read(1 << 24):  # A pipe has no size to ask for.
        chunks.append(chunk)
        _check_size(size := size + len(chunk), name)
    return b"".join(chunks)


def _check_size(size: int, name: str) -> None:
    if size > MAX_FILE_BYTES:
        raise Error(f"{name} is over the limit of {describe_bytes(MAX_FILE_BYTES)} for a file")


def check_output(path: str | os.PathLike[str], inputs: Iterable[str] = ()) -> None:
    """Refuse to replace a read-only file, or one of the inputs by whatever name."""
    if path == STANDARD_STREAM or not os.path.isfile(path):
        return
    name, status = os.fspath(path), os.stat(path)
    for source in inputs:
        with suppress(OSError, ValueError):  # Whoever reads the input reports it.
            other = os.stat(sys.stdin.fileno() if source == STANDARD_STREAM else source)
            if os.path.samestat(status, other):
                lost = f"the input {display_name(source)}"
                raise UsageError(f"writing {name} would overwrite {lost}; name another output")
    # Renaming asks only the folder for leave, and root has leave for anything.
    if not (os.access(path, os.W_OK) and status.st_mode & 0o222):
        raise Error(f"cannot write {name}: the file is read-only")


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only if the block finishes."""
    if path == STANDARD_STREAM:
        sys.stdout.flush()
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    check_output(path)
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # A device or a pipe.
            with open(path, "wb") as file:
                yield file
            return
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".{os.getpid()}-{os.urandom(4).hex()}.tmp")
        try:
            with draft.open("xb") as file:
                yield file
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as failure:
        raise Error(f"cannot write {os.fspath(path)}: {failure.strerror}") from None


def write_text(path: str | os.PathLike[str], text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())
