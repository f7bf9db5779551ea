import math
import re

import numpy as np
import pytest

from sandbox.maths import formulas


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1 + 2*3 - 4/8", 6.5),
        ("8/4/2 - 1 - 1", -1),
        ("2^3^2", 512),
        ("-t^2 + 2**-1", -8.5),
        ("y(t) = 2*Sin(pi/6)^2", 0.5),
        ("\N{MINUS SIGN}t² \N{MULTIPLICATION SIGN} π", -9 * math.pi),
        ("1.5e-3 + .5 + ln(e) + log10(100)", 3.5015),
        ("max(t, 4) + degrees(atan2(1, 1))", 49),
        ('"my ""t""" * t', 21),
        ("+".join(["t"] * 250), 750),
        ("(" * 32 + "t" + ")" * 32, 3),
        ("1/(t - 3)", math.nan),
        ("sqrt(-t)", math.nan),
        ("9^9^9^9", math.nan),
    ],
)
def test_it_means_what_it_does_on_paper(text, value):
    found = formulas.parse(text).evaluate({"t": 3, 'my "t"': 7})
    np.testing.assert_allclose(found, value, rtol=1e-12)


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("2t", "at character 2: to multiply, write 2*t"),
        ("(1+t)(1-t)", "at character 6: to multiply, write )*("),
        ("t(1-t)", "to multiply, write t*("),
        ("sin t", "at character 1: sin needs brackets"),
        ("sin^2(t)", "as in sin(t)^2"),
        ("1 + sine(t)", "at character 5: there is no function sine: did you mean sin?"),
        ("log(t)", "write ln or log10"),
        ("9,81*t", "at character 2: write decimals with a point"),
        ("2*(t + 1", 'at character 3: this "(" is never closed'),
        ("t)", "closes nothing"),
        ("t +", "at character 4: expected a number, a name or"),
        ("atan2(t)", "takes two values, not 1"),
        ("1e999", "too large"),
        ("__import__('os')", "there is no function __import__"),
        ("t.real", 'at character 2: expected one of + - * / ^, got "."'),
        ("(" * 200 + "t" + ")" * 200, "the limit is 32 levels deep"),
        ("-" * 400 + "t", "the limit is 32 levels deep"),
        ("2^" * 200 + "t", "the limit is 32 levels deep"),
        ("t+" * 500_000, "it has 1,000,000 characters, and the limit is 500"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_named_with_its_place(text, error):
    with pytest.raises(ValueError, match=re.escape(error)):
        formulas.parse(text)


def test_any_text_is_either_a_formula_or_refused():
    pieces = [*'t2.e+-*/^(),"= ²√\n\0', "sin", "max", "**", "1e", "\N{ARABIC-INDIC DIGIT ONE}"]
    random, parsed = np.random.default_rng(1), 0
    for _ in range(5000):
        try:
            formula = formulas.parse("".join(random.choice(pieces, random.integers(1, 6))))
        except ValueError as error:
            cause = str(error)
        else:
            values = {each.name: [1.0, 2.0] for each in formula.variables}
            assert formula.evaluate(values).shape == (2,) * bool(values)
            parsed, cause = parsed + 1, "at character"
        assert cause.startswith("at character")
    assert parsed > 100
