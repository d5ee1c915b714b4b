"""Finding terms in a source."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from data_prep.languages import language
from fairseq_control import Glossary, InputError, Segment

TERMS = ["account", "bank account", "account holder name", "Category", "IT", "e-mail", "C++", "child"]
GLOSSARY = Glossary({x: f"<{x}>" for x in TERMS} | {"Windows": "Windows"})


def found(text, glossary=GLOSSARY, lang="en"):
    return [(text[x.start : x.end], x.term.source) for x in glossary.find(text, language(lang))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Accounts, ACCOUNT's", [("Accounts", "account"), ("ACCOUNT", "account")]),
        ("accounting, unaccount, my_account", []),
        ("two bank accounts", [("bank accounts", "bank account")]),
        ("bank account holder name", [("account holder name", "account holder name")]),
        ("bank, account holder", [("account", "account")]),
        ("categories of children", [("categories", "Category"), ("children", "child")]),
        ("It is IT", [("IT", "IT")]),
        ("windows in Windows", [("Windows", "Windows")]),
        ("E mails on C++ and C", [("E mails", "e-mail"), ("C++", "C++")]),
    ],
)
def test_terms_are_found(text, expected):
    assert found(text) == expected


def test_the_entry_in_the_same_form_and_case_wins():
    glossary = Glossary({"order": "bestellen", "Order": "Bestellung", "orders": "Aufträge"})
    assert [x for _, x in found("Order order orders", glossary)] == ["Order", "order", "orders"]


def test_a_term_is_found_in_unspaced_text():
    assert found("新しい口座を開く", Glossary({"口座": "account"}), "ja") == [("口座", "口座")]


@given(
    st.text(" -.aAbsß座", max_size=30), st.lists(st.text(" abs座", min_size=1, max_size=5).filter(str.strip))
)
def test_occurrences_are_in_order_and_apart(text, terms):
    places = Glossary(dict.fromkeys(terms, "x")).find(text, language("en"))
    edges = [edge for x in places for edge in (x.start, x.end)]
    assert edges == sorted(edges) and all(text[x.start : x.end].strip() for x in places)


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ("terms.tsv", "a mapping or from pairs"),
        (["ab"], "a source term and a target term"),
        ({"account": None}, "a source term and a target term"),
        ({"account": " "}, "a term is empty"),
        ({"a" * 201: "b"}, "more than 200 characters"),
        ([("account", "Konto"), ("account ", "Rechnung")], '"account" has two translations'),
    ],
)
def test_bad_entries_are_refused(entries, message):
    with pytest.raises(InputError, match=message):
        Glossary(entries)


def test_a_segment_takes_only_a_glossary():
    with pytest.raises(InputError, match="not a dict"):
        Segment("text", glossary={"account": "Konto"})
