"""Keeps compiled kernels and programs on disk. If anything goes wrong, they are compiled again."""

import hashlib
import mmap
import os
import re
import stat
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

Bytes: TypeAlias = bytes | memoryview

_SETTING = "XHLO_CACHE_DIR"

_MOST_BYTES = 512 << 20
_BYTES_BETWEEN_PRUNINGS = 4 << 20
_ENTRY = re.compile(r"[0-9a-f]{64}\.(kernel|program)")
_DIGEST_BYTES = 32


def is_enabled() -> bool:
    return os.environ.get(_SETTING) != ""


def name_for(kind: str, identity: str) -> str:
    """Of the entry for a `kernel` or a `program`."""
    return f"{hashlib.sha256(identity.encode()).hexdigest()}.{kind}"


def _directory(*, creates: bool) -> Path | None:
    """`None` if the cache is off, or if another user could put code in it."""
    if not is_enabled():
        return None
    try:
        usual = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "xhlo")
        path = Path(os.environ.get(_SETTING, usual)).expanduser()
        if creates:
            path.mkdir(0o700, parents=True, exist_ok=True)
        return path if _is_ours(path.stat()) else None
    except (OSError, RuntimeError):
        return None


def _is_ours(status: os.stat_result) -> bool:
    if not hasattr(os, "geteuid"):
        return True
    return status.st_uid == os.geteuid() and not status.st_mode & stat.S_IWOTH


def _digest(name: str, parts: Iterable[Bytes]) -> bytes:
    """With the name, so that a sound entry under the wrong one is refused too."""
    digest = hashlib.sha256(name.encode())
    for part in parts:
        digest.update(part)
    return digest.digest()


def read(name: str) -> memoryview | None:
    """The contents start at a page, so that they can hold aligned arrays."""
    if (directory := _directory(creates=False)) is None:
        return None
    with suppress(OSError), (directory / name).open("rb") as file:
        status, digest = os.fstat(file.fileno()), file.read(_DIGEST_BYTES)
        if _is_ours(status) and _DIGEST_BYTES < status.st_size <= _MOST_BYTES:
            contents = mmap.mmap(-1, status.st_size - _DIGEST_BYTES, access=mmap.ACCESS_COPY)
            file.readinto(contents)
            return memoryview(contents) if digest == _digest(name, [memoryview(contents)]) else None
    return None


def write(name: str, *parts: Bytes) -> None:
    size = sum(map(len, parts))
    is_modest = size <= _MOST_BYTES // 2  # One entry should not push out all the others.
    if not is_modest or (directory := _directory(creates=True)) is None:
        return
    with suppress(OSError):
        descriptor, temporary = tempfile.mkstemp(".partial", dir=directory)
        try:
            with open(descriptor, "wb") as file:
                file.writelines([_digest(name, parts), *parts])
            os.replace(temporary, directory / name)
        finally:
            Path(temporary).unlink(missing_ok=True)
        # The name is as good as random, so the larger a write, the likelier it is to tidy up.
        if int(name[:8], 16) % _BYTES_BETWEEN_PRUNINGS < size:
            prune(directory, _MOST_BYTES)


def prune(directory: Path, most_bytes: int) -> None:
    """Delete the entries used longest ago, and no other file, until the rest fit."""
    entries = [(path.stat(), path) for path in directory.iterdir() if _ENTRY.fullmatch(path.name)]
    for status, path in sorted(entries, key=lambda entry: -entry[0].st_atime):
        if (most_bytes := most_bytes - status.st_size) < 0:
            path.unlink(missing_ok=True)
