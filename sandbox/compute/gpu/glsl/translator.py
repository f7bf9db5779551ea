"""Python functions as GLSL functions: one for each set of argument types, as in Numba.

It takes assignments, `if`, `while`, `for` over a `range` or a tuple, arithmetic, tuples, arrays,
records, and calls of other such functions. Anything else is an error that names the line.
"""

import ast
import builtins
import inspect
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, reduce
from typing import Any

from sandbox.compute.gpu.glsl import memory, operators
from sandbox.compute.gpu.glsl.builtins import BUILTINS, view
from sandbox.compute.gpu.glsl.source import Source, listed, number
from sandbox.compute.gpu.glsl.types import (
    BOOL,
    INT,
    ArrayType,
    RecordType,
    Static,
    Struct,
    TranslationError,
    Type,
    Value,
    Vector,
    common,
)
from sandbox.errors import GpuError

# What stands in for a call by address: the functions that its first argument picks among.
# A call of anything that is linked to none is left out.
Links = Mapping[object, Sequence[Callable[..., Any]]]

_RESULT = "return"  # It is kept among the variables, where no other can have this name.


class Translator(Source):
    def __init__(self, links: Links) -> None:
        super().__init__()
        self._links = links
        self._translated: dict[object, tuple[str, Type]] = {}

    def call(self, function: Any, arguments: Sequence[Value]) -> Value:
        if function in self._links:
            return self._call_linked(self._links[function], arguments)
        if function in BUILTINS:
            return BUILTINS[function](self, *arguments)
        if hasattr(function, "_fields") and len(function._fields) == len(arguments):
            return self.tuple_of(function, arguments)
        if not inspect.isfunction(function):
            raise TranslationError(f"a shader cannot call {function!r}")
        types = tuple(argument.type for argument in arguments)
        if (key := (function, types)) not in self._translated:
            name = f"f{len(self._translated)}_{function.__name__.strip('_')}"
            self._translated[key] = name, Static(None)  # Its callees get other numbers.
            self._translated[key] = name, _Function(self, function, types).define(name)
        name, result = self._translated[key]
        return Value(result, f"{name}({listed(arguments)})")

    def choice(self, test: Value, yes: Value, no: Value) -> Value:
        kind = common(yes.type, no.type)
        yes, no = self.convert(yes, kind), self.convert(no, kind)
        return Value(kind, f"({test.code} ? {yes.code} : {no.code})")

    def _call_linked(self, functions: Sequence[Any], arguments: Sequence[Value]) -> Value:
        calls = [self.call(function, arguments[1:]) for function in functions]
        result = calls.pop() if calls else Value(INT, "0")
        for k, call in enumerate(calls):
            result = self.choice(Value(BOOL, f"{arguments[0].code} == {k}"), call, result)
        return result


class _LocatedError(TranslationError):
    """One that names its line already."""


@cache
def _parsed(function: Callable[..., Any]) -> ast.FunctionDef:
    try:
        lines, first = inspect.getsourcelines(function)
    except OSError as error:  # As in a frozen program, which may have only bytecode.
        raise GpuError(f"the source of {function.__name__} cannot be read") from error
    (definition,) = ast.increment_lineno(ast.parse(textwrap.dedent("".join(lines))), first - 1).body
    assert isinstance(definition, ast.FunctionDef)
    return definition


class _Function:
    def __init__(self, source: Translator, function: Any, types: Sequence[Type]) -> None:
        self._source, self._function, self._tree = source, function, _parsed(function)
        names = [argument.arg for argument in self._tree.args.args]
        if len(names) != len(types):
            raise TranslationError(f"{function.__name__} takes {len(names)} arguments")
        self._parameters = dict(zip(names, types, strict=True))
        self._variables = dict(self._parameters)
        self._unrolled: dict[str, Value] = {}
        self._lines: list[str] = []

    def define(self, name: str) -> Type:
        """Add it to the source, and return its result's type."""
        known = None
        while known != self._variables:  # An assignment may widen a variable that was read before.
            known, self._lines = dict(self._variables), []
            for key, kind in self._parameters.items():
                self._set(key, Value(kind, f"p{_identifier(key)}"))
            self._block(self._tree.body)
        result, name_of = self._variables.pop(_RESULT, None), self._source.name_of
        head = ", ".join(f"{name_of(t)} p{_identifier(k)}" for k, t in self._parameters.items())
        declared = [f"{name_of(t)} v{_identifier(k)};" for k, t in self._variables.items()]
        body = "\n".join([*declared, *self._lines])
        returned = "void" if result is None else name_of(result)
        self._source.definitions.append(f"{returned} {name}({head}) {{\n{body}\n}}")
        return Static(None) if result is None else result

    def _block(self, statements: Sequence[ast.stmt]) -> bool:
        """Returns whether it ends in a `return`. What would follow that is never looked at."""
        for statement in statements:
            try:
                if self._statement(statement):
                    return True
            except _LocatedError:
                raise
            except TranslationError as error:
                place = f"{self._function.__code__.co_filename}:{statement.lineno}"
                raise _LocatedError(f"{place}: {error}") from None
        return False

    @contextmanager
    def _braces(self, head: str) -> Iterator[None]:
        self._lines.append(f"{head} {{")
        yield
        self._lines.append("}")

    def _statement(self, node: ast.stmt) -> bool:
        source, lines = self._source, self._lines
        match node:
            case ast.Pass() | ast.Expr(ast.Constant()):
                pass
            case ast.Expr(value):
                lines.append(f"{self._value(value).code};")
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                self._assign(target, self._value(value))
            case ast.Assign(targets, value):
                shared = self._kept(self._value(value))
                for target in targets:
                    self._assign(target, shared)
            case ast.AugAssign(target, op, value):
                result = operators.binary(source, op, self._value(target), self._value(value))
                self._assign(target, result)
            case ast.Return(value):
                result_code = "" if value is None else self._widen(_RESULT, self._value(value))
                lines.append(f"return {result_code};")
                return True
            case ast.Break() | ast.Continue() if not self._unrolled:
                lines.append(f"{type(node).__name__.lower()};")
            case ast.If(test, body, orelse):
                if (condition := self._test(test)).constant is not None:
                    return self._block(body if condition.constant else orelse)
                with self._braces(f"if ({condition.code})"):
                    self._block(body)
                with self._braces("else"):
                    self._block(orelse)
            case ast.While(test, body, []):
                with self._braces(f"while ({self._test(test).code})"):
                    self._block(body)
            case ast.For(ast.Name(name), ast.Call(ast.Name("range"), limits), body, []):
                self._count(name, [source.convert(self._value(n), INT) for n in limits], body)
            case ast.For(ast.Name(name), items, body, []):
                for member in source.members(self._kept(self._value(items))):
                    self._unrolled[name] = member
                    self._block(body)
                self._unrolled.pop(name, None)
            case _:
                raise TranslationError(f"a shader cannot say `{ast.unparse(node).splitlines()[0]}`")
        return False

    def _count(self, name: str, limits: list[Value], body: Sequence[ast.stmt]) -> None:
        zero, one, k = number(0, INT), number(1, INT), f"k{len(self._lines)}"
        start, stop, step = [zero, *limits, one] if len(limits) == 1 else [*limits, one][:3]
        goes_on = f"{k} {'>' if (step.constant or 1) < 0 else '<'} {self._kept(stop).code}"
        with self._braces(f"for (int {k} = {start.code}; {goes_on}; {k} += {step.code})"):
            self._set(name, Value(INT, k))
            self._block(body)

    def _assign(self, target: ast.expr, value: Value) -> None:
        if isinstance(target, ast.Name):
            self._set(target.id, value)
        elif isinstance(target, ast.Tuple):
            members = self._source.members(self._kept(value))
            if len(members) != len(target.elts):
                raise TranslationError(f"expected {len(target.elts)} values, not {len(members)}")
            for part, member in zip(target.elts, members, strict=True):
                self._assign(part, member)
        elif place := self._place(target):
            self._lines.append(memory.write(self._source, place, value))
        else:
            raise TranslationError(f"cannot assign to `{ast.unparse(target)}`")

    def _set(self, name: str, value: Value) -> None:
        if name != "_":
            self._lines.append(f"v{_identifier(name)} = {self._widen(name, value)};")

    def _widen(self, name: str, value: Value) -> str:
        """Make a variable's type hold a value, and return the value's code in that type."""
        kind = self._variables[name] = common(self._variables.get(name, value.type), value.type)
        return self._source.convert(value, kind).code

    def _kept(self, value: Value) -> Value:
        """Evaluate it now, and only once."""
        if value.constant is not None:
            return value
        name = f"t{len(self._lines)}"
        self._lines.append(f"{self._source.name_of(value.type)} {name} = {value.code};")
        return Value(value.type, name)

    def _test(self, node: ast.expr) -> Value:
        return self._source.convert(self._value(node), BOOL)

    def _value(self, node: ast.expr) -> Value:
        source = self._source
        if place := self._place(node):
            return memory.read(place)
        match node:
            case ast.Constant(value):
                return source.constant(value)
            case ast.Name(name):
                return self._named(name)
            case ast.Tuple(parts):
                return source.tuple_of(tuple, [*map(self._value, parts)])
            case ast.Attribute(owner, name):
                return self._attribute(self._value(owner), name)
            case ast.Subscript(owner, index) if not isinstance(index, ast.Slice):
                return self._item(self._value(owner), self._value(index))
            case ast.UnaryOp(op, operand):
                return operators.unary(source, op, self._value(operand))
            case ast.BinOp(left, op, right):
                return operators.binary(source, op, self._value(left), self._value(right))
            case ast.Compare(left, ops, others):
                sides = [*map(self._value, (left, *others))]
                pairs = zip(ops, sides, sides[1:], strict=False)
                return _joined("&&", (operators.binary(source, *pair) for pair in pairs))
            case ast.BoolOp(op, parts):
                return _joined("&&" if isinstance(op, ast.And) else "||", map(self._test, parts))
            case ast.IfExp(test, yes, no):
                if (condition := self._test(test)).constant is not None:
                    return self._value(yes if condition.constant else no)
                return source.choice(condition, self._value(yes), self._value(no))
            case ast.Call(ast.Attribute(owner, "view"), [kind], []):
                return view(source, self._value(owner), self._value(kind))
            case ast.Call(callee, arguments, []):
                if isinstance(function := self._value(callee).type, Static):
                    return source.call(function.value, [*self._arguments(arguments)])
        raise TranslationError(f"a shader cannot say `{ast.unparse(node)}`")

    def _arguments(self, nodes: Sequence[ast.expr]) -> Iterator[Value]:
        for node in nodes:
            if isinstance(node, ast.Starred):
                yield from self._source.members(self._value(node.value))
            else:
                yield self._value(node)

    def _place(self, node: ast.expr) -> memory.Place | None:
        """Where it is, if it is part of an array or of a record."""
        if not isinstance(node, ast.Attribute | ast.Subscript):
            return None
        owner = self._value(node.value)
        if isinstance(node, ast.Attribute):
            return memory.field(owner, node.attr) if isinstance(owner.type, RecordType) else None
        if not isinstance(owner.type, ArrayType):
            return None
        indices = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        return memory.element(self._source, owner, [*map(self._value, indices)])

    def _named(self, name: str) -> Value:
        if name in self._unrolled:
            return self._unrolled[name]
        if name in self._variables:
            return self._source.resolved(Value(self._variables[name], f"v{_identifier(name)}"))
        for names in (self._function.__globals__, vars(builtins)):
            if name in names:
                return self._source.constant(names[name])
        raise TranslationError(f"{name} is not defined")

    def _attribute(self, owner: Value, name: str) -> Value:
        kind, source = owner.type, self._source
        if isinstance(kind, Static):
            return source.constant(getattr(kind.value, name))
        if isinstance(kind, ArrayType) and name == "shape":
            sides = [Value(INT, f"{owner.code}.shape[{k}]") for k in range(kind.dimensions)]
            return source.tuple_of(tuple, sides)
        names = ("x", "y", "z") if isinstance(kind, Vector) else getattr(kind, "names", ())
        if name not in names:
            raise TranslationError(f"there is no attribute {name}")
        return source.members(owner)[names.index(name)]

    def _item(self, owner: Value, index: Value) -> Value:
        members = self._source.members(owner)
        if index.constant is not None:
            return members[int(index.constant)]
        if isinstance(owner.type, Struct):
            raise TranslationError("a tuple's index must be a constant")
        return Value(members[0].type, f"{owner.code}[{self._source.convert(index, INT).code}]")


def _joined(symbol: str, tests: Iterator[Value]) -> Value:
    """As in Python, a constant that decides the result hides the tests after it."""
    decisive, open_tests = symbol == "||", []
    for test in tests:
        if test.constant is decisive:
            return test
        if test.constant is None:
            open_tests.append(test.code)
    if not open_tests:
        return number(not decisive, BOOL)
    return Value(BOOL, reduce(lambda a, b: f"({a} {symbol} {b})", open_tests))


def _identifier(name: str) -> str:
    """After a prefix, which keeps it from being a keyword. GLSL reserves double underscores."""
    return "_" + name.strip("_")
