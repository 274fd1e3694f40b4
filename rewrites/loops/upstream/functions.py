"""Rebuilds a function of the loop dialect from upstream ops."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from xdsl.dialects import arith, cf, memref, scf
from xdsl.dialects.builtin import DenseArrayBase, i64
from xdsl.dialects.func import CallOp, FuncOp, ReturnOp
from xdsl.ir import Block, Operation, SSAValue

from ....analysis.liveness import last_uses
from ....analysis.nests import Nest
from ....dialects import loop
from ....dialects.core.ops import captured_by
from ....dialects.core.properties import STRING
from ....dialects.core.tensors import element_of, shape_of, size_of
from ....dialects.mhlo import GUARD
from .code import Code, Values
from .symbols import SIGNATURE, Symbols, signless
from .totals import Total, plan_totals

Frees = Mapping[Operation, Sequence[SSAValue]]


def convert_function(function: FuncOp, symbols: Symbols) -> None:
    source, signature = function.body.block, function.function_type
    entry = Block(arg_types=map(signless, source.arg_types))
    converter = _Converter(Code(entry, function.location), symbols)
    converter.values.update(zip(source.args, entry.args, strict=True))
    converter.convert_block(source)
    function.body.detach_block(source)
    function.body.add_block(entry)
    function.update_function_type()
    if function.function_type != signature:
        function.attributes[SIGNATURE] = signature


def _frees_in(block: Block) -> Frees:
    """The block's allocations, under the last op that uses each or a view of it."""
    owned = {op.result for op in block.ops if isinstance(op, loop.AllocOp)}
    frees: dict[Operation, list[SSAValue]] = {}
    for op, dying in reversed(last_uses(block)) if owned else ():
        frees[op] = [x for x in dict.fromkeys(map(loop.storage_of, dying)) if x in owned]
        owned.difference_update(frees[op])
    return frees


class _Converter:
    def __init__(self, code: Code, symbols: Symbols) -> None:
        self.code, self.symbols = code, symbols
        self.values: dict[SSAValue, SSAValue] = {}

    def convert_block(self, block: Block) -> None:
        self._convert_ops(block.ops, _frees_in(block))

    def _convert_ops(self, ops: Iterable[Operation], frees: Frees) -> None:
        for op in ops:
            outer, self.code.location = self.code.location, op.location
            if (result := self._convert(op)) is not None:
                self.values[op.results[0]] = result
            for buffer in () if isinstance(op, ReturnOp) else frees.get(op, ()):
                self.code.free(self.values[buffer])
            self.code.location = outer

    def _convert(self, op: Operation) -> SSAValue | None:
        code = self.code
        match op:
            case loop.NestOp():
                return self._nest(op)
            case loop.LoadOp():
                return code.load(self.values[op.buffer], self._subscripts(op))
            case loop.StoreOp():
                return self._store(op, self.values[op.value], self.values[op.buffer])
            case loop.IndexOp():
                return self._subscripts(op)[0]
            case loop.AllocOp():
                return code.allocate(signless(op.result.type))
            case loop.ConstantOp():
                name, type = self.symbols.global_for(op), signless(op.result.type)
                return code.insert(memref.GetGlobalOp(name, type)).memref
            case loop.ViewOp():
                return self._view(op)
            case loop.WhileOp():
                return self._while(op)
            case loop.CaseOp():
                return self._case(op)
            case loop.LibraryOp() if op.routine.data == GUARD:
                holds = code.load(self.values[op.inputs[0]], [])
                message = STRING.decode(op.attributes.get("error_message"))
                code.insert(cf.AssertOp(holds, message or ""))
            case loop.LibraryOp():
                code.insert(CallOp(self.symbols.routine_for(op), self._mapped(op.operands), []))
            case ReturnOp():
                self._return(op)
            case _:
                code.insert(op.clone(self.values))
        return None

    def _mapped(self, values: Iterable[SSAValue]) -> list[SSAValue]:
        return [self.values[value] for value in values]

    # Buffers

    def _subscripts(self, op: loop.MapOp) -> list[SSAValue]:
        variables = loop.Variables()
        return [
            self.code.subscript(expr, lambda variable: self.values[variables.value(variable)])
            for expr in op.subscripts(variables)
        ]

    def _store(self, op: loop.StoreOp, value: SSAValue, buffer: SSAValue) -> None:
        def store() -> None:
            self.code.store(value, buffer, self._subscripts(op))

        if op.mask is None:
            store()
        else:
            self.code.insert(scf.IfOp(self.values[op.mask], [], self.code.region(store)))

    def _view(self, op: loop.ViewOp) -> SSAValue:
        source, shape, type = self.values[op.source], shape_of(op.result), signless(op.result.type)
        strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
        cast = memref.ReinterpretCastOp.from_dynamic(source, [0], shape, strides, type)
        return self.code.insert(cast).result

    def _return(self, op: ReturnOp) -> None:
        """Each result is an allocation of its own, which the caller frees."""
        results, handed_out = self._mapped(op.operands), set[SSAValue]()
        for i, storage in enumerate(map(loop.storage_of, op.operands)):
            is_own = isinstance(storage.owner, loop.AllocOp) and storage not in handed_out
            handed_out.add(storage)
            if loop.is_buffer(storage) and not is_own:
                source, results[i] = results[i], self.code.allocate(results[i].type)
                if size_of(source):
                    self.code.insert(memref.CopyOp(source, results[i]))
        self.code.insert(ReturnOp(*results))

    # Control flow

    def _while(self, op: loop.WhileOp) -> None:
        """The ops up to the condition go before `scf.condition`, and the rest go after it."""
        code, ops, frees = self.code, list(op.body.ops), _frees_in(op.body.block)
        split = next(i for i, inner in enumerate(ops) if isinstance(inner, loop.ConditionOp))
        head, condition, tail = ops[:split], ops[split], ops[split + 1 :]
        freed = {x for inner in tail for x in frees.get(inner, ())}
        needed = freed.union(*map(captured_by, tail))
        passed = [x for inner in head for x in inner.results if x in needed]
        with code.inside(before := Block()):
            self._convert_ops(head, frees)
            code.insert(scf.ConditionOp(*self._mapped([*condition.operands, *passed])))
        with code.inside(after := Block(arg_types=[x.type for x in self._mapped(passed)])):
            self.values.update(zip(passed, after.args, strict=True))
            self._convert_ops(tail, frees)
            code.insert(scf.YieldOp())
        results = code.insert(scf.WhileOp([], after.arg_types, [before], [after])).results
        for value, result in zip(passed, results, strict=True):
            if value in freed:  # The last trip leaves before it reaches the end of the body.
                code.free(result)

    def _case(self, op: loop.CaseOp) -> None:
        code, selector = self.code, self.values[op.selector]
        *cases, last = (code.region(partial(self.convert_block, r.block)) for r in op.branches)
        if len(cases) == 1:
            is_first = code.insert(arith.CmpiOp(selector, code.number(0), "eq"))
            code.insert(scf.IfOp(is_first, [], cases[0], last))
        else:
            # MLIR's own lowering looks at only 32 bits of the selector.
            clamped = code.insert(arith.MinUIOp(selector, code.number(len(cases))))
            numbers = DenseArrayBase.from_list(i64, range(len(cases)))
            code.insert(scf.IndexSwitchOp(clamped, numbers, last, cases, []))

    # Nests

    def _nest(self, op: loop.NestOp) -> None:
        code, nest, body = self.code, Nest(op), op.body.block
        if not nest.iterations:
            return
        outer, carried, shadowed = plan_totals(nest)
        extents = [axis.extent for axis in nest.axes]
        shadows = {total.accumulation.store: self._shadow(total) for total in shadowed}
        stores = [total.accumulation.store for total in carried]

        def run_outer(indices: Values, _: Values) -> Values:
            self.values.update(zip(body.args, indices, strict=False))
            places = [(self.values[store.buffer], self._subscripts(store)) for store in stores]
            starts = [
                code.rounded(code.load(*place), total.type)
                for place, total in zip(places, carried, strict=True)
            ]
            ends = code.loops(extents[outer:], run_inner, starts)
            for end, (buffer, at) in zip(ends, places, strict=True):
                code.store(code.rounded(end, element_of(buffer)), buffer, at)
            return ()

        def run_inner(indices: Values, olds: Values) -> Values:
            self.values.update(zip(body.args[outer:], indices, strict=True))
            totals = [total.accumulation for total in (*carried, *shadowed)]
            deferred = {x for a in totals for x in (a.load, a.combine, a.store)}
            self._convert_ops((x for x in body.ops if x not in deferred), _frees_in(body))
            for total in shadowed:
                store = total.accumulation.store
                old = code.load(shadows[store], self._subscripts(store))
                self._store(store, self._combine(total, old), shadows[store])
            return list(map(self._combine, carried, olds))

        code.loops(extents[:outer], run_outer)
        for store, shadow in shadows.items():
            self._copy_rounded(shadow, self.values[store.buffer])
            code.free(shadow)

    def _combine(self, total: Total, old: SSAValue) -> SSAValue:
        combine, term = total.accumulation.combine, total.accumulation.term
        wide = self.code.rounded(self.values[term], total.type)
        operands = [wide if x is term else old for x in combine.operands]
        op = combine.create(
            operands=operands, result_types=[total.type], properties=dict(combine.properties)
        )
        return self.code.insert(op).results[0]

    def _shadow(self, total: Total) -> SSAValue:
        buffer = self.values[total.accumulation.store.buffer]
        shadow = self.code.allocate(loop.buffer_type(shape_of(buffer), total.type))
        self._copy_rounded(buffer, shadow)
        return shadow

    def _copy_rounded(self, source: SSAValue, target: SSAValue) -> None:
        def copy(at: Values, _: Values) -> Values:
            value = self.code.rounded(self.code.load(source, at), element_of(target))
            self.code.store(value, target, at)
            return ()

        self.code.loops(shape_of(source), copy)
