"""Typed formulas, such as `2*sin(pi*t)^2`. One is parsed into a tree, and never run as code."""

import functools
import math
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sandbox import limits
from sandbox.compute.arrays import Array
from sandbox.errors import suggest

CONSTANTS = {"pi": math.pi, "π": math.pi, "e": math.e}
FUNCTIONS: dict[str, np.ufunc] = {
    **{"sin": np.sin, "cos": np.cos, "tan": np.tan},
    **{"asin": np.arcsin, "acos": np.arccos, "atan": np.arctan, "atan2": np.arctan2},
    **{"arcsin": np.arcsin, "arccos": np.arccos, "arctan": np.arctan},
    **{"sinh": np.sinh, "cosh": np.cosh, "tanh": np.tanh},
    **{"exp": np.exp, "ln": np.log, "log10": np.log10, "sqrt": np.sqrt},
    **{"abs": np.abs, "sign": np.sign, "floor": np.floor, "ceil": np.ceil},
    **{"min": np.minimum, "max": np.maximum, "mod": np.mod},
    **{"radians": np.radians, "degrees": np.degrees},
}
_SUMS: dict[str, np.ufunc] = {"+": np.add, "-": np.subtract}
_PRODUCTS: dict[str, np.ufunc] = {"*": np.multiply, "/": np.divide}
_SPELLINGS = {"**": "^", "×": "*", "·": "*", "÷": "/", "−": "-", "–": "-"}  # noqa: RUF001
_SUPERSCRIPTS = {"²": 2.0, "³": 3.0}
_NAME = r"[^\W\d²³][^\W²³]*"
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    rf'|(?P<name>{_NAME}|"(?:[^"]|"")*")|(?P<sign>\*\*|\S)'
)
_LEFT_SIDE = re.compile(rf"\s*{_NAME}\s*(\(\s*{_NAME}\s*\)\s*)?=")  # As in `y(t) = `.


class _Token(NamedTuple):
    kind: str  # number, name, sign or end
    text: str
    start: int


class Variable(NamedTuple):
    name: str
    start: int  # Its place in the text.
    end: int


# In postfix order, so that evaluating a long sum needs no recursion.
_Term = float | Variable | np.ufunc


class Formula(NamedTuple):
    text: str
    terms: tuple[_Term, ...]

    @property
    def variables(self) -> list[Variable]:
        """Each use of a name, from left to right. Those of `CONSTANTS` are among them."""
        return [term for term in self.terms if isinstance(term, Variable)]

    def evaluate(self, values: Mapping[str, ArrayLike]) -> Array:
        """NaN wherever it is undefined or infinite. `values` may hide constants."""
        known, stack = {**CONSTANTS, **values}, list[Any]()
        with np.errstate(all="ignore"):
            for term in self.terms:
                if isinstance(term, np.ufunc):
                    stack[-term.nin :] = [term(*stack[-term.nin :])]
                else:
                    value = known[term.name] if isinstance(term, Variable) else term
                    stack.append(np.asarray(value, float))
        return np.where(np.isfinite(stack[0]), stack[0], np.nan)

    def renamed(self, old: str, new: str) -> str:
        """Its text, with another name for a variable."""
        text = self.text
        for name, start, end in reversed(self.variables):
            if name == old:
                text = text[:start] + written(new) + text[end:]
        return text


def written(name: str) -> str:
    """A name as a formula has it: in quotes, unless it is one word."""
    is_word = re.fullmatch(_NAME, name) and name.lower() not in FUNCTIONS
    return name if is_word else '"' + name.replace('"', '""') + '"'


@functools.lru_cache(256)
def parse(text: str) -> Formula:
    """Raises a `ValueError` that says at which character it goes wrong."""
    if len(text) > limits.FORMULA_CHARACTERS:
        most = limits.FORMULA_CHARACTERS
        raise ValueError(f"it has {len(text):,} characters, and the limit is {most}")
    return Formula(text, _Parser(text).parse())


def error_at(start: int, message: str) -> ValueError:
    return ValueError(f"at character {start + 1}: {message}")


def _tokens(text: str) -> Iterator[_Token]:
    left_side = _LEFT_SIDE.match(text)
    for match in _TOKEN.finditer(text, left_side.end() if left_side else 0):
        yield _Token(str(match.lastgroup), _SPELLINGS.get(match[0], match[0]), match.start())
    yield _Token("end", "", len(text))


class _Parser:
    """Recursive descent, with a method for each level of precedence."""

    def __init__(self, text: str) -> None:
        self._tokens, self._place, self._depth = list(_tokens(text)), 0, 0
        self._terms: list[_Term] = []

    def parse(self) -> tuple[_Term, ...]:
        self._sum()
        if self._next.kind != "end":
            raise self._unexpected()
        return tuple(self._terms)

    @property
    def _next(self) -> _Token:
        return self._tokens[self._place]

    def _take(self) -> _Token:
        self._place += 1
        return self._tokens[self._place - 1]

    def _sum(self) -> None:
        self._chain(_SUMS, lambda: self._chain(_PRODUCTS, self._signed))

    def _chain(self, operators: Mapping[str, np.ufunc], operand: Callable[[], None]) -> None:
        operand()
        while self._next.text in operators:
            operator = operators[self._take().text]
            operand()
            self._terms.append(operator)

    def _signed(self) -> None:
        """As on paper, -t^2 is -(t^2). Every way to nest passes through here."""
        if self._depth > limits.FORMULA_NESTING:
            raise error_at(self._next.start, f"the limit is {limits.FORMULA_NESTING} levels deep")
        self._depth += 1
        if self._next.text in _SUMS:
            sign = np.negative if self._take().text == "-" else np.positive
            self._signed()
            self._terms.append(sign)
        else:
            self._power()
        self._depth -= 1

    def _power(self) -> None:
        self._operand()
        if self._next.text in _SUPERSCRIPTS:
            self._terms += [_SUPERSCRIPTS[self._take().text], np.power]
        elif self._next.text == "^":
            self._take()
            self._signed()
            self._terms.append(np.power)

    def _operand(self) -> None:
        kind, text, start = token = self._take()
        if kind == "number":
            if math.isinf(float(text)):
                raise error_at(start, f"{text} is too large")
            self._terms.append(float(text))
        elif text == "(":
            self._sum()
            self._close(token)
        elif kind != "name":
            found = f'"{text}"' if text else "the end"
            advice = ": write sqrt(...)" * (text == "√") + ": write abs(...)" * (text == "|")
            raise error_at(start, f'expected a number, a name or "(", got {found}{advice}')
        elif self._next.text == "(":
            self._call(token)
        elif text.lower() in FUNCTIONS:
            raise error_at(start, f"{text} needs brackets straight after it, as in {text}(t)^2")
        else:
            name = text[1:-1].replace('""', '"') if text[0] == '"' else text
            self._terms.append(Variable(name, start, start + len(text)))

    def _call(self, name: _Token) -> None:
        if (function := FUNCTIONS.get(name.text.lower())) is None:
            advice = suggest(name.text, FUNCTIONS)
            if name.text.lower() == "log":
                advice = "write ln or log10"
            elif not advice.endswith("?"):
                advice = f"to multiply, write {name.text}*("
            raise error_at(name.start, f"there is no function {name.text}: {advice}")
        bracket, count = self._take(), 1
        self._sum()
        while self._next.text == ",":
            self._take()
            self._sum()
            count += 1
        self._close(bracket)
        if count != function.nin:
            wanted = "one value" if function.nin == 1 else "two values"
            raise error_at(name.start, f"{name.text} takes {wanted}, not {count}")
        self._terms.append(function)

    def _close(self, bracket: _Token) -> None:
        if self._next.kind == "end":
            raise error_at(bracket.start, 'this "(" is never closed')
        if self._next.text != ")":
            raise self._unexpected()
        self._take()

    def _unexpected(self) -> ValueError:
        """After a whole operand."""
        (kind, text, start), last = self._next, self._tokens[self._place - 1].text
        if kind != "sign" or text == "(":
            return error_at(start, f"to multiply, write {last}*{text}")
        causes = {")": 'this ")" closes nothing', ",": "write decimals with a point, as in 9.81"}
        return error_at(start, causes.get(text, f'expected one of + - * / ^, got "{text}"'))
