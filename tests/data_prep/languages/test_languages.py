import re
import unicodedata

import pytest
import snowballstemmer
from hypothesis import given
from hypothesis import strategies as st

from data_prep.languages import known_languages, language


@pytest.mark.parametrize("code", ["de", "DE", "de_DE", "de-AT", "deu", "ger", "deu_Latn", "de_DE.UTF-8"])
def test_every_spelling_finds_the_same_record(code):
    assert language(code) is language("de")
    assert language(code).name == "German"


def test_script_or_region_chooses_the_nllb_code():
    codes = ["zh", "zh-CN", "zh-Hans-HK", "zh_TW", "zho_Hant"]
    assert [language(code).nllb_code for code in codes] == ["zho_Hans"] * 3 + ["zho_Hant"] * 2


def test_unknown_differs_from_none():
    unknown = language("XX-yy")
    assert unknown.code == "xx"
    assert (unknown.name, unknown.spaced, unknown.negation, unknown.register_signs) == (None,) * 4
    assert language("en").register_signs == {}


@given(st.text() | st.sampled_from(["__init__", "../record", "de.formal", ""]))
def test_any_text_gives_a_record_that_its_code_finds_again(code):
    record = language(code)
    assert language(record.code).name == record.name


@pytest.mark.parametrize("record", known_languages(), ids=lambda record: record.code)
def test_records_are_consistent(record):
    for code in (record.code, record.nllb_code, *record.three_letter_codes):
        assert language(code).name == record.name
    assert record.stemmer in (None, *snowballstemmer.algorithms())
    assert set(record.question_marks or "") <= set(record.sentence_ends or "")
    if record.number_words:
        assert set(record.number_words.values()) == set(range(2, 13))


@pytest.mark.parametrize(
    ("code", "negated", "plain"),
    [
        ("en", "I don't know.", "I know."),
        ("de", "Ich habe keine Zeit.", "Ich habe Zeit."),
        ("fr", "Je n'ai plus faim.", "J'ai faim."),
        ("ja", "行きません。", "行きます。"),
        ("zh", "别走。", "别人非常特别。"),
        ("es", "Nunca viene.", "Viene de noche."),
        ("it", "Non viene.", "Viene il nonno."),
        ("nl", "Hij komt niet.", "Hij geniet."),
        ("pt", "Não vem.", "Vem no sábado."),
        ("ro", "N-am timp.", "Am un nume."),
        ("ru", "Я не знаю.", "Это небо."),
        ("ko", "저는 안 가요.", "안녕하세요."),
        ("ar", "لا أعرف.", "أعرف الأولاد."),
        ("th", "อย่าไป", "ไปอย่างไร"),
    ],
)
def test_negation(code, negated, plain):
    lines = (unicodedata.normalize("NFKC", line).lower() for line in (negated, plain))
    assert [bool(re.search(language(code).negation, line)) for line in lines] == [True, False]


@pytest.mark.parametrize(
    ("code", "line", "registers"),
    [
        ("de", "Dein Hund mag dich.", ["informal"]),
        ("de", "Kommen Sie mit Ihrem Hund?", ["polite"]),
        ("de", "Wo ist Ihrs?", ["polite"]),
        ("de", "Sie sagt, sie mag die Deinstallation.", []),
        ("fr", "Tu viens ?", ["informal"]),
        ("fr", "Vous venez ?", ["polite"]),
        ("fr", "Le ton du rendez-vous.", []),
        ("ja", "猫だよ。", ["informal"]),
        ("ja", "見てください。", ["polite"]),
        ("zh", "你去吗？", ["informal"]),
        ("zh", "您去吗？", ["polite"]),
    ],
)
def test_register_signs(code, line, registers):
    assert [
        name for name, sign in language(code).register_signs.items() if re.search(sign, line)
    ] == registers
