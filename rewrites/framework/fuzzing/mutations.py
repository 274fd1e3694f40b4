"""The ways to vary a program, as changes to its choices."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from random import Random

from xdsl.dialects.builtin import bf16, i8

from .choices import Key, Made
from .constants import ELEMENTS, ui8
from .drawing import LONG_SIZES, Source

_FORMULA = "source", "root", "op", "number", "formula", "comparison_direction", "combiner"
"""The labels of the choices that say what a program computes, rather than on what."""


def to_draw_again(made: Made, random: Random) -> Made:
    """A few choices, or many, or all that leave the formula as it is."""
    if (draw := random.random()) < 0.25:
        return {key: value for key, value in made.items() if key.label not in _FORMULA}
    if draw < 0.35:
        return {key: value for key, value in made.items() if random.random() < 0.3}
    by_label = defaultdict[str, list[Key]](list)  # So that many sizes do not crowd out one type.
    for key in made:
        by_label[key.label].append(key)
    lists = random.choices(list(by_label.values()), k=random.choice((1, 1, 2, 3)))
    return {key: made[key] for key in map(random.choice, lists)}


def _one(made: Made, label: str, random: Random) -> list[Key]:
    keys = [key for key in made if key.label == label]
    return random.sample(keys, min(len(keys), 1))


def edge_cases(made: Made) -> Iterator[Made]:
    """The changes that most often show a rule wrong."""
    sizes = [key for key in made if key.label == "size"]
    elements = [key for key in made if key.label.endswith("element")]
    # With equal sizes or types, a rule that mixes them up gives a wrong value and not a wrong type.
    yield from (dict.fromkeys(sizes, size) for size in (2, 3))
    yield from (dict.fromkeys(elements, element) for element in ELEMENTS)
    for key in sizes:
        yield from ({key: size} for size in (0, 1))
        # The positions along a long axis do not fit a narrow type.
        yield {key: LONG_SIZES[0]} | dict.fromkeys(elements, i8)
        yield {key: LONG_SIZES[1]} | dict.fromkeys(elements[:1], bf16)
        yield {key: LONG_SIZES[1]} | dict.fromkeys(elements[-1:], ui8)


def _as_an_edge_case(made: Made, random: Random) -> Made:
    return random.choice(list(edge_cases(made)))


def _with_equal_sizes(made: Made, random: Random) -> Made:
    return dict.fromkeys((key for key in made if key.label == "size"), random.choice((2, 3)))


def _with_another_axis(made: Made, random: Random) -> Made:
    return {key: made[key] + 1 for key in _one(made, "rank", random)}


def _with_other_elements(made: Made, random: Random) -> Made:
    """Those that were equal stay so."""
    old = {key: str(value) for key, value in made.items() if key.label == "element"}
    new = {name: random.choice(ELEMENTS) for name in old.values()}
    return {key: new[name] for key, name in old.items()}


def _with_a_shared_value(made: Made, random: Random) -> Made:
    return dict.fromkeys(_one(made, "source", random), Source.TWIN)


def _with_operands_alike(made: Made, random: Random) -> Made:
    """All that lies beneath one operand is copied to another, as for two equal transposes."""
    paths = [key.path for key in made if key.label == "source"]
    if len(paths) < 2:
        return {}
    model, copy = random.sample(paths, 2)
    beneath = (key for key in made if key.path[: len(model)] == model)
    return {key._replace(path=copy + key.path[len(model) :]): made[key] for key in beneath}


EDITS: list[Callable[[Made, Random], Made]] = [
    _as_an_edge_case,
    _as_an_edge_case,
    _with_equal_sizes,
    _with_another_axis,
    _with_other_elements,
    _with_a_shared_value,
    _with_operands_alike,
]
"""Each gives new values for some choices. Chance alone would seldom hit on these."""
