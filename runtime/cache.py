"""Keeps compiled kernels and programs on disk. If anything goes wrong, they are compiled again."""

import hashlib
import os
import re
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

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


def _digest(name: str, contents: bytes) -> bytes:
    """With the name, so that a sound entry under the wrong one is refused too."""
    digest = hashlib.sha256(name.encode())
    digest.update(contents)
    return digest.digest()


def read(name: str) -> bytes | None:
    if (directory := _directory(creates=False)) is None:
        return None
    with suppress(OSError), (directory / name).open("rb") as file:
        digest, contents = file.read(_DIGEST_BYTES), file.read()
        if _is_ours(os.fstat(file.fileno())) and digest == _digest(name, contents):
            return contents
    return None


def has_room_for(size: int) -> bool:
    """One entry should not push out all the others."""
    return is_enabled() and size <= _MOST_BYTES // 2


def write(name: str, contents: bytes) -> None:
    if not has_room_for(len(contents)) or (directory := _directory(creates=True)) is None:
        return
    with suppress(OSError):
        descriptor, temporary = tempfile.mkstemp(".partial", dir=directory)
        try:
            with open(descriptor, "wb") as file:
                file.writelines([_digest(name, contents), contents])
            os.replace(temporary, directory / name)
        finally:
            Path(temporary).unlink(missing_ok=True)
        # The name is as good as random, so the larger a write, the likelier it is to tidy up.
        if int(name[:8], 16) % _BYTES_BETWEEN_PRUNINGS < len(contents):
            prune(directory, _MOST_BYTES)


def prune(directory: Path, most_bytes: int) -> None:
    """Delete the entries used longest ago, and no other file, until the rest fit."""
    entries = [(path.stat(), path) for path in directory.iterdir() if _ENTRY.fullmatch(path.name)]
    for status, path in sorted(entries, key=lambda entry: -entry[0].st_atime):
        if (most_bytes := most_bytes - status.st_size) < 0:
            path.unlink(missing_ok=True)
