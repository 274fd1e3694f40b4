"""Spells locations as aliases, since the ops of a program share long stacks of calls."""

from collections.abc import Callable, Sequence

from xdsl.dialects.builtin import (
    CallSiteLoc,
    FileLineColLoc,
    FusedLoc,
    LocationAttr,
    NameLoc,
    NoneAttr,
)
from xdsl.ir import Attribute

from ..core.locations import as_written, origins_of, parts_of


def _inside(location: Attribute) -> Sequence[Attribute]:
    match location:
        case CallSiteLoc():
            return location.callee, location.caller
        case NameLoc() if not isinstance(location.location, NoneAttr):
            return [location.location]
    return parts_of(location) if isinstance(location, FusedLoc) else ()


class LocationAliases:
    def __init__(self, spell: Callable[[Attribute], str]) -> None:
        self._spell = spell
        self._by_spelling: dict[str, str] = {}
        self._by_identity: dict[int, str] = {}

    def alias_of(self, location: LocationAttr) -> str:
        aliases = dict.fromkeys(self._visit(as_written(x)) for x in origins_of(location))
        first, *others = aliases
        return self._define(f"fused[{', '.join(aliases)}]") if others else first

    def definitions(self) -> str:
        return "".join(f"{alias} = loc({text})\n" for text, alias in self._by_spelling.items())

    def _define(self, spelling: str) -> str:
        return self._by_spelling.setdefault(spelling, f"#loc{len(self._by_spelling) or ''}")

    def _visit(self, root: Attribute) -> str:
        """Parts come first. A stack of calls may be deeper than Python's."""
        pending, known = [root], self._by_identity
        while id(root) not in known:
            if missing := [x for x in _inside(pending[-1]) if id(x) not in known]:
                pending += reversed(missing)
            else:
                location = pending.pop()
                parts = [known[id(x)] for x in _inside(location)]
                known[id(location)] = self._define(self._spelling(location, parts))
        return known[id(root)]

    def _spelling(self, location: Attribute, parts: Sequence[str]) -> str:
        match location:
            case FileLineColLoc(filename=file, line=line, column=column):
                return f"{self._spell(file)}:{line.data}:{column.data}"
            case NameLoc():
                return self._spell(location.desc) + "".join(f"({part})" for part in parts)
            case CallSiteLoc():
                return f"callsite({' at '.join(parts)})"
            case FusedLoc(metadata=metadata):
                note = "" if isinstance(metadata, NoneAttr) else f"<{self._spell(metadata)}>"
                return f"fused{note}[{', '.join(parts)}]"
        return "unknown"
