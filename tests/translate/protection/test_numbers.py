"""Numbers keep their signs, and their separators follow one convention."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from stand_in import HABITS, StandIn, drops, mangles, reorders

SIGNED = ["−20 °C", "800×600", "800 × 600", "≥ 18", "< 12", "~5", "-5", "5 ± 2", "18+", "≤ {n}", "−€5", "10²"]


@pytest.mark.parametrize("quantity", [*SIGNED, "{w}×{h}", "a ≠ b", "5‰", "2½"])
def test_a_sign_stays_with_its_number(quantity):
    assert StandIn(reorders).translate(f"Keep it at {quantity} today.") == f"TODAY {quantity} AT IT KEEP."


@given(
    st.sampled_from(["−", "-", "+", "±", "~", "≈ ", "≥ ", "<", "> ", "<= ", "3×"]),
    st.integers(0, 99_999),
    st.sampled_from(["", "%", " °C", " €", ".5"]),
    st.sampled_from(HABITS),
)
def test_no_sign_leaves_its_number(sign, number, unit, habit):
    result = StandIn(habit).result(f"It is {sign}{number}{unit} here now.")
    assert f" {sign}{number}{unit} " in result.text and bool(result.problems) == (habit is drops)


@pytest.mark.parametrize(
    ("source", "written", "expected"),
    [
        ("1,250.50", "1.250.50", "1,250.50"),
        ("1,250.50", "1,250,50", "1,250.50"),
        ("1,250.50", "1.250,50", "1.250,50"),
        ("1,250.50", "1 250,50", "1 250,50"),
        ("12.50", "1250", "12.50"),
        ("10000", "10.000", "10.000"),
        ("1.2.3", "1,2,3", "1.2.3"),
    ],
)
def test_separators_are_the_targets_or_the_sources(source, written, expected):
    model = StandIn(lambda text: text.replace(source, written))
    assert model.translate(f"Pay ${source} now.") == f"PAY ${expected} NOW."


@given(st.integers(1000, 10**9), st.integers(0, 99))
def test_separators_are_never_mixed(whole, cents):
    number = f"{whole:,}.{cents:02}"
    assert StandIn(mangles).translate(f"Pay {number} now.") == f"PAY {number} NOW."
