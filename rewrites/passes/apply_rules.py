"""Apply the named rules, from the library or from --load; by default, all that were loaded."""

from xdsl.dialects.builtin import ModuleOp

from ...dialects.core.errors import UsageError
from ..driving.driver import apply_rules
from ..driving.session import Session
from ..library import rules_named


def run(module: ModuleOp, session: Session, *, names: tuple[str, ...] = ()) -> None:
    rules = rules_named(names, session.rules) if names else session.rules
    if not rules:
        raise UsageError("apply-rules has no rules: give it names=a,b or use --load")
    for rule in rules if names else ():
        if rule.fast_math and not session.fast_math:
            print(f"warning: {rule.name} runs only under --fast-math", file=session.log)
    apply_rules(module, rules, session)
