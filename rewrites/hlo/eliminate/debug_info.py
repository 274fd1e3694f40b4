"""Forgets where ops came from."""

from xdsl.dialects.builtin import ModuleOp, UnknownLoc


def strip_locations(module: ModuleOp) -> None:
    for op in module.walk():
        op.location = UnknownLoc()
