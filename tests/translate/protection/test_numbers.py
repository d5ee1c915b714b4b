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


@pytest.mark.parametrize(
    ("source", "written", "expected"),
    [
        ("1,500 or 2.125", "1.500 or 2.125", "1,500 or 2.125"),
        ("1,500 or 2.125", "1.500 or 2,125", "1.500 or 2,125"),
        ("1.5 or 2.5", "1,5 or 2.5", "1.5 or 2.5"),
        ("1.5 or −2.5", "1,5 or 25", "1.5 or −2.5"),
        ("1.5 or 1.2.3", "1,5 or 1.2.3", "1,5 or 1.2.3"),
        ("1.5 or 3 pm", "1,5 or 15", "1,5 or 15"),
    ],
)
def test_the_numbers_of_a_sentence_have_one_convention(source, written, expected):
    assert StandIn(lambda _: f"Take {written}.").translate(f"Take {source}.") == f"Take {expected}."


@pytest.mark.parametrize(
    ("source", "written", "expected"),
    [
        ("10:30", "10 h 10", "10:30"),
        ("10:00", "10 h 10", "10:00"),
        ("10:30", "11:30", "10:30"),
        ("10:30", "10 h 30", "10 h 30"),
        ("7:45", "19.45", "19.45"),
        ("10:00", "10 Uhr", "10 Uhr"),
    ],
)
def test_a_time_keeps_its_value(source, written, expected):
    model = StandIn(lambda text: text.replace(source, written))
    assert model.translate(f"Come at {source} today.") == f"COME AT {expected} TODAY."


@given(
    st.lists(st.tuples(st.integers(1, 999), st.booleans()), min_size=1, max_size=4, unique_by=lambda x: x[0])
)
def test_separators_change_in_all_numbers_or_in_none(numbers):
    source = " or ".join(f"{whole}.5" for whole, _ in numbers)
    written = " or ".join(f"{whole}{',' if is_changed else '.'}5" for whole, is_changed in numbers)
    expected = source if "." in written else written
    assert StandIn(lambda _: f"Take {written}").translate(f"Take {source}") == f"Take {expected}"
