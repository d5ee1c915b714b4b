"""Glossary files as spreadsheets save them."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairseq_control import InputError
from fairseq_control.formats.glossary import read_glossary
from fairseq_control.translate.glossary.table import parse_glossary

TERMS = {"account": "Konto", "fee, monthly": "Gebühr"}
EN_DE = ("en", "de")


@pytest.mark.parametrize(
    "text",
    [
        "account\tKonto\nfee, monthly\tGebühr",
        'account,Konto\r\n\r\n"fee, monthly", Gebühr\r\n,\r\n',
        "sep=;\naccount;Konto;a, b, c\nfee, monthly;Gebühr;d, e\naccount;Konto",
        'Our terms\n\nSource;Target;Note\naccount;Konto;"two\nlines"\nfee, monthly;Gebühr;',
        "id\tde-DE\tfr\tEnglish (US)\n1\tKonto\tcompte\taccount\n2\tGebühr\t\tfee, monthly",
        "Our terms;version 2\nde;en\nKonto;account\nGebühr;fee, monthly",
        "Deutsch;Englisch\nKonto;account\nGebühr;fee, monthly",
        "Translation;Term\nKonto;account\nGebühr;fee, monthly",
        "# a comment\n1;account;Konto\n2;fee, monthly;Gebühr",
        ";account;Konto\r;fee, monthly;Gebühr",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_table_is_read(text, encoding, tmp_path):
    (path := tmp_path / "terms.csv").write_bytes(text.encode(encoding))
    assert read_glossary(path, EN_DE) == TERMS


def test_without_the_models_languages_the_titles_give_them():
    glossary = parse_glossary("de,en\nKonto,account")
    assert (glossary, glossary.languages) == ({"Konto": "account"}, ("de", "en"))


def test_a_row_without_a_translation_is_named(caplog):
    assert parse_glossary("account,Konto\nfee,\n") == {"account": "Konto"}
    assert "line 2" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no terms"),
        ("account = Konto\nfee = Gebühr", "has no terms"),
        ("account,Konto\n\naccount,Rechnung", 'line 3: "account" has two translations'),
        ('account,Konto\nfee,"Gebühr\ntax,Steuer', "line 2: a quotation mark"),
        ("en,fr\naccount,compte", "line 1: the columns are en, fr, but en and de are needed"),
        ("de,note\nKonto,x", "line 1: the columns are de, but en and de are needed"),
        ('<?xml version="1.0"?>\n<martif>a, b</martif>', "is XML or JSON"),
    ],
)
def test_a_bad_table_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        parse_glossary(text, EN_DE)


def test_a_workbook_is_refused():
    with pytest.raises(InputError, match="save its sheet as CSV"):
        read_glossary("terms.xlsx")


cells = st.text('xyä ,;"', max_size=6).map(lambda x: " ".join(f"x{x}".split()))


@given(st.dictionaries(cells, cells, min_size=1), st.sampled_from("\t;,"))
def test_what_a_spreadsheet_writes_is_read_back(terms, delimiter):
    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows([("en", "de"), *terms.items()])
    assert parse_glossary(text.getvalue(), EN_DE) == terms


@given(st.text('ab1 \t;,"\n\r\0#', max_size=30))
def test_any_text_gives_terms_or_a_message(text):
    try:
        assert all(source and target for source, target in parse_glossary(text).items())
    except InputError as error:
        assert str(error).startswith("the glossary")
