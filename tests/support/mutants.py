"""Small programs cut from the lit files, and seeded ways to damage their text."""

import hashlib
import random
import re
from contextlib import suppress
from functools import cache

from pages import ROOT

import xhlo
from xhlo.dialects.registry import ops_of

_LONGEST = 4000
_COMMENT = re.compile(r"^\s*//.*\n|\s//\s.*", re.MULTILINE)
_FUNCTION = re.compile(
    r"^( *)func\.func (?:\w+ )?(@[\w.]+)(?:.*\n(?:(?:\1 .*)?\n)*?\1\}.*|.*)\n", re.MULTILINE
)
_TOKEN = re.compile(r'"[^"\n]*"|[%@#!^]?[\w.$#]+|->|\S')
_NUMBER = re.compile(r"(?<![\w%#.^])-?\d+(?:\.\d+(?:e[-+]?\d+)?)?(?![\w.])")
_TYPE = re.compile(r"(tensor|memref|vector)<((?:[\d?*]+x)*)([^<>]*(?:<[^<>]*>)?)>")
_ELEMENT = re.compile(r"(?<![a-wyz_%])(?:complex<f\d+>|b?f(?:16|32|64)|u?i(?:1|8|16|32|64))\b")
_VALUE = re.compile(r"%[\w#]+")
_LIST = re.compile(r"(?<=[\[(])[^\[\](){}\n]*(?=[\])])|(?<=array<i64: )[^>]*")
_ATTRIBUTE = re.compile(r"[\w.]+ = ((?:[^,{}\[\]<>\n]|\[[^\n\]]*\]+|<[^<>\n]*>)+)")
_OP = re.compile(r"\b(tf|mhlo|stablehlo|chlo|loop|arith|math|shape|tf_executor)\.\w+")
_WORD = re.compile(r'"[A-Z_]+"|\b(?:[A-Z]{2,}|true|false)\b')
_WRONG_RESULT = re.compile(r"expects result type (.*), but has (.*)")

_NUMBERS = (-(2**63), -(2**31), -7, -2, -1, 0, 0, 1, 1, 2, 3, 5, 33, 2**31 - 1, 2**32, 2**63 - 1)
_SIZES = "0", "0", "1", "1", "2", "3", "7", "?", "?", str(2**31), str(2**59)
_ELEMENTS = (
    *("i1", "i4", "i8", "i32", "i64", "ui8", "ui32", "ui64", "f16", "bf16", "f32", "f64"),
    *("complex<f32>", "f8E4M3FN", "index", "i7", "f80", "!tf_type.string"),
    "!quant.uniform<i8:f32, 0.5:3>",
)
_TYPES = (
    *("f32", "i1", "index", "none", "tensor<f32>", "tensor<*xf32>", "tensor<0xi32>", "tuple<>"),
    *("tuple<tensor<f32>>", "memref<2xf32>", "memref<?xf32>", "vector<4xf32>", "!mhlo.token"),
)
_WORDS = (
    *('"EXPLICIT"', '"IGNORE"', '"NCHW"', '"NHWC"', '"REFLECT"', '"SAME"', '"VALID"', "ADJOINT"),
    *("DEFAULT", "EQ", "FFT", "GE", "GT", "HIGH", "HIGHEST", "IRFFT", "LT", "NORMAL", "PHILOX"),
    *("RFFT", "TOLERANCE", "TOTALORDER", "UNSIGNED", "false", "true"),
)
_ATTRIBUTES = (
    *("unit", "true", "-1", "0", "1.5", '""', '"a"', "[]", "[0]", '["a"]', "{}", "@main", "f32"),
    *("array<i64>", "array<i64: 0, 0>", "dense<1> : tensor<i64>", "dense<1.0> : tensor<2xf32>"),
    *("dense<0> : tensor<2x2xi64>", "dense<0> : tensor<4000000000xi64>", "#a.b<c>"),
    "dense_resource<__elided__> : tensor<2xi32>",
)


@cache
def samples():
    """Each function of the lit files with those that it names, or else its part of the file."""
    found = []
    for path in sorted((ROOT / "tests/lit").rglob("*.mlir")):
        for part in re.split(r"(?m)^// -----\n", path.read_text()):
            part = _COMMENT.sub("", part)
            functions = {match[2]: match[0] for match in _FUNCTION.finditer(part)}
            if not functions or re.search(r"(?m)^(module |[#!])", part):
                found.append(part)
                continue
            for name in functions:
                needed = [name]
                for user in needed:
                    named = dict.fromkeys(re.findall(r"@[\w.]+", functions[user]))
                    needed += [x for x in named if x in functions and x not in needed]
                found.append("".join(map(functions.get, needed)))
    return [text for text in dict.fromkeys(found) if text.strip() and len(text) < _LONGEST]


@cache
def _is_valid(text):
    with suppress(xhlo.Error):
        return bool(xhlo.parse(text))
    return False


@cache
def _in_form(text, pipeline, generic):
    with suppress(xhlo.Error):
        changed = xhlo.to_text(xhlo.apply(xhlo.parse(text), pipeline), generic=generic)
        return changed if len(changed) < 2 * _LONGEST else text
    return text


def fixed_cases():
    """Pairs of a sample and a seed. Each sample draws its own, so no edit reaches another's."""
    for sample in samples():
        if _is_taken(sample, random.Random(sample)):
            yield sample, 0


def random_cases():
    choices = random.Random()
    while True:
        if _is_taken(sample := choices.choice(samples()), choices):
            yield sample, choices.randrange(2**32)


def _is_taken(sample, choices):
    """Many samples are tests of errors, whose mutants seldom get far."""
    return choices.random() < (0.85 if _is_valid(sample) else 0.25)


def mutant(text, seed):
    """The text, perhaps legalized, lowered or in the generic form, with one to three mutations."""
    choices = random.Random(f"{seed} {text}")
    pipelines = "", "", "", "xhlo-legalize,hlo-legalize-to-stablehlo", "xhlo-to-loops"
    pipeline, generic = choices.choice(pipelines), choices.random() < 0.25
    if pipeline or generic:
        text = _in_form(text, pipeline, generic)
    original, count = text, choices.choice([1, 1, 1, 1, 1, 1, 2, 3])
    while count > 0 or text == original:
        changed = choices.choice(_MUTATIONS)(text, choices)
        text, count = changed or original, count - (changed != text)
    return _with_inferred_types(text) if choices.random() < 0.8 else text


def _with_inferred_types(text):
    """Results take the types that the verifier asks for, so that more mutants reach an engine."""
    for _ in range(4):
        try:
            xhlo.parse(text)
            break
        except Exception as error:  # Any other than xhlo's own is for the test to find.
            if not (match := _WRONG_RESULT.search(getattr(error, "message", ""))):
                break
            lines, row = text.split("\n"), error.position.line - 1
            new, old = match.groups()
            lines[row] = new.join(lines[row].rsplit(old, 1))
            above, arrow, rest = "\n".join(lines[:row]).partition("->")
            results, brace, rest = rest.partition("{")
            below = (line.replace(old, new) for line in lines[row + 1 :])
            header = above + arrow + results.replace(old, new) + brace + rest
            text = "\n".join([header, lines[row], *below])
    return text


def _once(pattern, new):
    """A mutation of one match. `new` takes it, the whole text and the random generator."""

    def mutate(text, choices):
        if not (matches := list(pattern.finditer(text))):
            return text
        match = choices.choice(matches)
        return text[: match.start()] + new(match, text, choices) + text[match.end() :]

    return mutate


def _everywhere(pattern, new):
    """The same change to each equal match, which gets past the parser far more often."""

    def mutate(text, choices):
        if not (matches := list(pattern.finditer(text))):
            return text
        chosen = choices.choice(matches)
        replacement = new(chosen, text, choices)
        return pattern.sub(lambda match: replacement if match[0] == chosen[0] else match[0], text)

    return mutate


def _edited(items, new, choices):
    at, other = (choices.randrange(len(items) or 1) for _ in range(2))
    before, item, after = items[:at], items[at : at + 1], items[at + 1 :]
    edits = [], [], item * 2, items[other : other + 1], [new], [new, *item]
    return choices.choice([*([*before, *x, *after] for x in edits), items[::-1], []])


def _another(match, text, choices):
    return choices.choice(list(match.re.finditer(text)))[0]


def _one_of(options):
    return lambda match, text, choices: str(choices.choice(options))


def _number(match, text, choices):
    if "." in match[0]:
        return choices.choice(["0.0", "-0.0", "-1.5", "1.0e39", "1.0e-45", "0x7FC00000", "1"])
    return str(choices.choice([*_NUMBERS, *(int(match[0]) + i for i in (-1, 1) * 3)]))


def _shape(match, text, choices):
    sizes = _edited(match[2].split("x")[:-1], choices.choice(_SIZES), choices)
    sizes = ["*"] if choices.random() < 0.1 else sizes
    return f"{match[1]}<{'x'.join([*sizes, match[3]])}>"


def _element(match, text, choices):
    return f"{match[1]}<{match[2]}{choices.choice(_ELEMENTS)}>"


def _items(match, text, choices):
    return ", ".join(_edited(match[0].split(", "), str(choices.choice(_NUMBERS)), choices))


def _attribute(match, text, choices):
    key = match[0].partition(" = ")[0]
    return f"{key} = {choices.choice(_ATTRIBUTES)}" if choices.random() < 0.7 else "absent"


def _op(match, text, choices):
    """Drawn by the least hash, so that a new op changes only the mutants that now name it."""
    salt, names = choices.random(), ops_of(match[1].replace("stablehlo", "mhlo"))
    name = min(names, key=lambda name: hashlib.sha256(f"{salt}{name}".encode()).digest())
    return f"{match[1]}.{name.partition('.')[2]}"


def _size(text, choices):
    """One size, in every type that has it."""
    old, new = choices.choice(re.findall(r"(?<=[<x])\d+(?=x)", text) or "1"), choices.choice(_SIZES)
    return re.sub(rf"(?<=[<x]){old}(?=x)", new, text)


def _lines(text, choices):
    lines = text.splitlines(keepends=True)
    line = lines.pop(choices.randrange(len(lines)))
    for _ in range(choices.randrange(3)):
        lines.insert(choices.randint(0, len(lines)), line)
    return "".join(lines)


def _truncated(text, choices):
    return text[: choices.randrange(len(text))]


_MUTATIONS = (
    _once(_TOKEN, lambda match, text, choices: match[0] * choices.choice([0, 2])),
    _once(_TOKEN, _another),
    _once(_VALUE, _another),
    _once(_TYPE, _shape),
    _once(_WORD, _one_of(_WORDS)),
    _once(_OP, _op),
    _everywhere(_TYPE, _another),
    _everywhere(_TYPE, _element),
    _everywhere(_TYPE, _one_of(_TYPES)),
    *2 * [_once(_LIST, _items), _once(_ATTRIBUTE, _attribute), _once(_NUMBER, _number)],
    *2 * [_everywhere(_TYPE, _shape), _everywhere(_ELEMENT, _one_of(_ELEMENTS)), _size],
    _everywhere(_NUMBER, _number),
    _lines,
    _truncated,
)
