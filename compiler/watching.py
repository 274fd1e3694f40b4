"""Sets up a session with the checks and reports that a user asks for, and delivers them."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO

from ..rewrites.framework.driving.reports import Explanation, Statistics, Trace
from ..rewrites.framework.driving.session import Observer, Session
from ..rewrites.framework.library import rules_named
from ..rewrites.framework.loading import RuleSource, load_rules


@contextmanager
def watched_session(
    *,
    rules: RuleSource | Iterable[RuleSource] = (),
    fast_math: bool = False,
    check: bool = False,
    trace: bool = False,
    explain: Iterable[str] = (),
    statistics: bool = False,
    log: TextIO | None = None,
) -> Iterator[Session]:
    """The reports go to `log` as the session ends, even if it ends in an error."""
    session = Session(fast_math, [], log or sys.stderr, load_rules(rules))
    reports: list[Observer] = []
    if explain:
        reports.append(Explanation(rules_named(explain, session.rules)))
    if statistics:
        reports.append(Statistics())
    if trace:
        session.observers.append(Trace(session.log))
    session.observers += reports
    if check:
        from ..rewrites.framework.checking.checker import Checker

        session.observers.append(checker := Checker(fast_math=fast_math))
        reports.append(checker)
    try:
        yield session
    finally:
        for report in reports:
            if text := str(report):
                print(text, file=session.log)
