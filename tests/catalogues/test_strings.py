"""What happens to a catalogue's strings in any format: placeholders, access keys, limits and requests."""

import json

import pytest
from catalogue_helpers import Capitals, translated, translations
from stand_in import reorders

from data_prep.common.attribute import Attribute
from fairseq_control import Budget, InputError, Result
from fairseq_control.controls.request import DialValue

pytest.importorskip("babel")


def entry(text, flags):
    return f'#, {flags}\nmsgid {json.dumps(text)}\nmsgstr ""\n'


@pytest.mark.parametrize(
    ("source", "written", "reason"),
    [
        ("Hi %(name)s", "Hallo %(Name)s", "lost %(name)s"),
        ("Hi $name", "Hallo $names", "lost $name"),
        ("Hi", "Hallo {0}", "added {0}"),
        ("%s has %d", "%d hat %s", "changed the order"),
        ("{% if a %}Hi{% endif %}", "{% endif %}Hallo{% if a %}", "changed the order"),
        ("%d percent", "%d %", "the sign %"),
        ("Hi {0}", "Hallo {0}}", "the sign }"),
        ("<b>Hi</b>", "</b>Hallo<b>", "not nested"),
        ("Hi\n", "Hallo", "line ends"),
        ("Hi", " ", "wrote nothing"),
        ("{n, plural, one {a} other {# b}}", "{n, plural, one {a} other {b}}", "lost {n}"),
    ],
)
def test_a_translation_that_a_program_could_not_use_is_withheld(source, written, reason):
    result = translated(json.dumps([source]), "en.json", Capitals(answers={source: written}))
    assert json.loads(result.text) == [source]
    assert reason in result.problems[0] and result.failure


@pytest.mark.parametrize(
    ("source", "seen", "expected"),
    [
        ("see $t(a.b, {'n': (1)}) now", ["see 25 now"], "NOW $t(a.b, {'n': (1)}) SEE"),
        ("see @:menu.home now", ["see Tom now"], "NOW @:menu.home SEE"),
        ("{0} minutes ago", ["25 minutes ago"], "AGO MINUTES {0}"),
        ("{0} no car|]1,Inf] some cars", ["no car", "some cars"], "{0} CAR NO|]1,Inf] CARS SOME"),
        ("a" * 30 + " boat\n  goes by", ["a" * 30 + " boat goes by"], "BY GOES BOAT\n  " + "A" * 30),
        ("a boat\na car", ["a boat", "a car"], "BOAT A\nCAR A"),
    ],
)
def test_syntax_is_hidden_from_the_model(source, seen, expected):
    translator = Capitals(habit=reorders)
    assert (translations([source], translator), translator.model.seen) == ([expected], seen)


@pytest.mark.parametrize(
    ("source", "seen", "written", "expected"),
    [
        ("&Save", "Save", "Alles speichern", "Alles &speichern"),
        ("Prefe&rences...", "Preferences...", "Voreinstellungen...", "Vo&reinstellungen..."),
        ("&Print\tCtrl+P", "Print\tCtrl+P", "Drucken\tStrg+P", "&Drucken\tStrg+P"),
        ("E&XIT", "EXIT", "BEENDEN", "&BEENDEN"),
        ("Keep the pass&word.", "Keep the password.", "Passwort behalten.", "Pass&wort behalten."),
        ("_Open %s", "Open %s", "%s offen", "%s _offen"),
        ("Save _as", "Save as", "Sichern als", "Sichern _als"),
        ("Pre_ferences", "Preferences", "Vorlieben", "_Vorlieben"),
        ("Show fi_les", "Show files", "Alle Dateien", "Al_le Dateien"),
        ("Cut && &go", "Cut & go", "Ab & los", "Ab && &los"),
        ("Cut && go", "Cut & go", "Ab & los", "Ab && los"),
    ],
)
def test_an_access_key_survives_anywhere_in_a_word(source, seen, written, expected):
    found = translations([source, "&File", "_File", "files"], Capitals(answers={seen: written}))
    assert found[0] == expected


def test_a_percent_sign_is_text_in_a_string_without_directives():
    assert translations(["{n}% tax"], Capitals(answers={"{n}% tax": "{n} %-Steuer"})) == ["{n} %-Steuer"]


def test_a_name_has_no_access_key():
    texts = ["Bad user_id", "AT&T", "Q&A", "Set LC_ALL", "Use __init__", "a&amp;b", "Go to a.de/?a=1&b=2"]
    translator = Capitals()
    translations([*texts, "Use drag&drop", "Use _it_", "&File", "_File"], translator)
    assert [x.text for x in translator.segments] == [*texts, "Use drag&drop", "Use _it_", "File", "File"]


def test_japanese_gets_its_access_key_in_brackets():
    assert translations(["&Save..."], Capitals("ja", answers={"Save...": "保存..."})) == ["保存(&S)..."]


def test_an_apostrophe_never_quotes_a_placeholder():
    translator = Capitals(answers={"Of {0}": "D'{0}", "It's {0}": "C'est {0}", "Name '{0}'": "Nom '{0}'"})
    assert translations(["Of {0}", "It''s {0}", "Name '{0}'"], translator) == [
        "D’{0}",
        "C’est {0}",
        "Nom '{0}'",
    ]


def test_a_limit_is_the_strings_budget():
    translator = Capitals(answers={"Save": Result("Sichern", free="Speichern")})
    result = translated(entry("&Save", "max-length:8") + entry("Open it", "max-length:5"), "a.po", translator)
    assert [x.budget for x in translator.segments] == [Budget(0, 7), Budget(0, 5)]
    assert result.review == [
        ("line 2", "", "&Save", "&Speichern", "&Sichern", "rephrased"),
        ("line 5", "", "Open it", "", "OPEN IT", "does not fit: 7 characters for 5"),
    ]
    assert result.summary == "2 strings translated, 0 kept; 1 rephrased, 1 reported"


@pytest.mark.parametrize(
    ("levels", "asked", "expected"),
    [
        (["chat", "software"], "", {"domain": DialValue(1)}),
        (["chat", "software"], "domain=chat", {"domain": DialValue(0)}),
        (["chat", "software"], "domain=neutral", {}),
        (["chat", "law"], "", {}),
    ],
)
def test_the_domain_is_software_if_the_model_has_it(levels, asked, expected):
    numbers = {level: number for number, level in enumerate(levels)}
    translator = Capitals(attributes=[Attribute("domain", 2, [0] * 101, numbers, dict.fromkeys(levels, 1))])
    translated('["Save"]', "en.json", translator, attr_weights=asked)
    assert [x.request for x in translator.segments] == [expected]


def test_an_exact_translator_is_refused():
    translator = Capitals()
    translator.exact = True
    with pytest.raises(InputError, match="protects no placeholders"):
        translated("[]", "en.json", translator)
