"""Small programs, and a way to check a rule on their last op."""

import io

from xdsl.dialects.builtin import i32

import xhlo
from xhlo import Declined, rule


def program(body, result, *arguments):
    """Types go without `tensor<>`. `{0}`, `{1}` are the arguments' and `{r}` is the result's."""
    types, result = [f"tensor<{x}>" for x in arguments], f"tensor<{result}>"
    parameters = ", ".join(f"%{chr(97 + i)}: {type}" for i, type in enumerate(types))
    body = body.format(*types, r=result)
    return f"func.func @main({parameters}) -> {result} {{\n{body}\nreturn %r : {result}\n}}"


def unary(name, type):
    return program(f"%r = stablehlo.{name} %a : {{r}}", type, type)


def binary(name, type):
    return program(f"%r = stablehlo.{name} %a, %b : {{r}}", type, type, type)


def twice(name, type):
    return program(f"%r = stablehlo.{name} %a, %a : {{r}}", type, type)


def with_constant(name, value, type):
    body = f"%k = stablehlo.constant dense<{value}> : {{r}}\n%r = stablehlo.{name} %a, %k : {{r}}"
    return program(body, type, type)


def reduction(name, init, element="f32", rows=4, columns=4):
    return program(
        f"%k = stablehlo.constant dense<{init}> : tensor<{element}>\n"
        f"%r = stablehlo.reduce(%a init: %k) applies stablehlo.{name} across dimensions = [1]"
        f" : ({{0}}, tensor<{element}>) -> {{r}}",
        f"{rows}x{element}",
        f"{rows}x{columns}x{element}",
    )


def first(op, b):
    return op.operands[0]


def check(text, root, function, **options):
    """Applies the rule to the op that the program returns, and gives the checker's report."""
    module, log = xhlo.parse(text), io.StringIO()
    *_, last, _ = module.body.block.first_op.body.ops
    last.attributes["planted"] = i32

    def once(op, b):
        if op.attributes.pop("planted", None) is None:  # A remade op would inherit the mark.
            return Declined("it is another op")
        return function(op, b)

    planted = rule(root, name="planted", **options)(once)
    xhlo.apply(module, "apply-rules", rules=[planted], check=True, log=log, **options)
    return log.getvalue()
