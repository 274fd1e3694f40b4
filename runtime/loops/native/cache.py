"""Keeps compiled objects on disk. Whatever goes wrong here, the object is only compiled again."""

import hashlib
import os
import re
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

_SETTING = "XHLO_CACHE_DIR"

_MOST_BYTES = 256 << 20
_ENTRY = re.compile(r"[0-9a-f]{64}\.kernel")
_DIGEST_BYTES = 32


def _directory() -> Path | None:
    """`None` if the cache is off, or if another user could put code in it."""
    setting = os.environ.get(_SETTING)
    if setting == "":
        return None
    try:
        path = Path(setting or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "xhlo"))
        path = path.expanduser()
        path.mkdir(0o700, parents=True, exist_ok=True)
        return path if _is_ours(path.stat()) else None
    except (OSError, RuntimeError):
        return None


def _is_ours(status: os.stat_result) -> bool:
    if not hasattr(os, "geteuid"):
        return True
    return status.st_uid == os.geteuid() and not status.st_mode & stat.S_IWOTH


def _digest(key: str, code: bytes) -> bytes:
    """With the key, so that a sound entry under the wrong name is refused too."""
    return hashlib.sha256(key.encode() + code).digest()


def read(key: str) -> bytes | None:
    if (directory := _directory()) is None:
        return None
    with suppress(OSError), (directory / f"{key}.kernel").open("rb") as file:
        digest, code = file.read(_DIGEST_BYTES), file.read()
        if _is_ours(os.fstat(file.fileno())) and digest == _digest(key, code):
            return code
    return None


def write(key: str, code: bytes) -> None:
    if (directory := _directory()) is None:
        return
    with suppress(OSError):
        descriptor, temporary = tempfile.mkstemp(".partial", dir=directory)
        try:
            with open(descriptor, "wb") as file:
                file.write(_digest(key, code) + code)
            os.replace(temporary, directory / f"{key}.kernel")
        finally:
            Path(temporary).unlink(missing_ok=True)
        if key.startswith("00"):  # One write in 256 pays for the tidying.
            prune(directory, _MOST_BYTES)


def prune(directory: Path, most_bytes: int) -> None:
    """Delete the entries used longest ago, and no other file, until the rest fit."""
    entries = [(path.stat(), path) for path in directory.iterdir() if _ENTRY.fullmatch(path.name)]
    for status, path in sorted(entries, key=lambda entry: -entry[0].st_atime):
        if (most_bytes := most_bytes - status.st_size) < 0:
            path.unlink(missing_ok=True)
