"""PO and POT files."""

import io
import re
import shutil
import subprocess

import pytest
from catalogue_helpers import Capitals, translated
from hypothesis import given, settings
from hypothesis import strategies as st
from stand_in import HABITS

from fairseq_control import InputError, Result

pofile = pytest.importorskip("babel.messages.pofile")

HEADER = r"""msgid ""
msgstr ""
"Language: de\n"
"Content-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=2; plural=n != 1;\n"

"""
TEMPLATE = r"""# A title.
#, fuzzy
msgid ""
msgstr ""
"Language: \n"
"Content-Type: text/plain; charset=CHARSET\n"
"Plural-Forms: nplurals=INTEGER; plural=EXPRESSION;\n"

"""
PLURAL = '#, c-format\nmsgid "{}"\nmsgid_plural "{}"\nmsgstr[0] ""\nmsgstr[1] ""\n'
FILES = PLURAL.format("%s has %d file", "%s has %d files")
ENTRIES = r"""# A translator's note
#. An author's note
#: a.c:1   b.c:2
#| msgid "Shut"
msgctxt "door"
msgid ""
"Clo"
"se"
msgstr ""

msgctxt "near"
msgid "Close"
msgstr   "Nah"

#, fuzzy
msgid "Open"
msgstr "Offen"

#, fuzzy
#~ msgid "Old"
#~ msgstr "Alt"

#, c-format, no-wrap
msgid "\n  Say \"%s\"\tnow \n"
msgstr ""

#, read-only
msgid "Acme"
msgstr ""

msgid "translator-credits"
msgstr ""
"""
DONE = (
    ENTRIES.replace("#| ", "#, fuzzy\n#| ")
    .replace('"se"\nmsgstr ""', '"se"\nmsgstr "CLOSE"')
    .replace("#, c-format", "#, fuzzy, c-format")
    .replace(' \\n"\nmsgstr ""', ' \\n"\nmsgstr ""\n"\\n"\n"  SAY \\"%s\\"\\tNOW \\n"')
)


def forms(text):
    return re.findall(r'msgstr\[\d\] "(.*)"', text)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_only_new_translations_and_their_marks_change(line_end):
    result = translated((HEADER + ENTRIES).replace("\n", line_end), "de.po")
    assert result.text == (HEADER + DONE).replace("\n", line_end)
    assert result.summary == "2 strings translated, 2 kept; 0 rephrased, 0 reported"
    assert translated(result.text, "de.po").text == result.text


@pytest.mark.parametrize(
    ("target", "count", "numbers"),
    [
        ("ja", 1, [25]),
        ("de", 2, [1, 25]),
        ("fr", 2, [1, 25]),
        ("pl", 3, [1, 2, 25]),
        ("ar", 6, [0, 1, 2, 3, 25, 100]),
    ],
)
def test_a_template_gets_the_header_and_forms_of_the_target(target, count, numbers):
    translator = Capitals(target)
    text = translated(TEMPLATE + FILES, "app.pot", translator).text
    assert text.startswith(f'# A title.\nmsgid ""\nmsgstr ""\n"Language: {target}\\n"\n')
    assert f"nplurals={count};" in text and "charset=UTF-8" in text
    assert translator.model.seen == [f"Tom has {n} file" + "s" * (n != 1) for n in numbers]
    assert forms(text) == ["%s HAS %d FILE" + "S" * (n != 1) for n in numbers]


def test_a_singular_without_its_number_is_used_only_where_it_is_true():
    text = TEMPLATE + PLURAL.format("One file", "%d files")
    german, french, russian = (translated(text, "a.pot", Capitals(x)) for x in ("de", "fr", "ru"))
    assert (forms(german.text), german.problems) == (["ONE FILE", "%d FILES"], [])
    assert "also used for 0" in french.problems[0]
    assert forms(russian.text) == ["%d FILES"] * 3


@pytest.mark.parametrize(
    ("singular", "plural", "seen"),
    [
        ("%s has the key", "%s has %(size)s keys", "Tom has 2 keys"),
        ("%d of %d key", "%d of %d keys", "25 of 2 keys"),
        ("%s lost %s key", "%s lost %s keys", "Tom lost 2 keys"),
        ("%(who)s has a key", "%(who)s has keys", "Tom has keys"),
    ],
)
def test_the_placeholder_that_counts_gets_the_forms_number(singular, plural, seen):
    translator = Capitals("pl")
    translated(TEMPLATE + PLURAL.format(singular, plural), "a.pot", translator)
    assert seen in translator.model.seen


def test_the_files_own_plural_rule_holds_and_its_forms_stay():
    header = HEADER.replace("2; plural=n != 1", "3; plural=n == 1 ? 0 : n == 2 ? 1 : 2")
    text = translated(header + FILES.replace('[0] ""', '[0] "%s hat %d"'), "de.po").text
    assert text.startswith(header)
    assert forms(text) == ["%s hat %d", "%s HAS %d FILES", "%s HAS %d FILES"]


def test_an_entry_with_a_broken_form_gets_no_translation():
    result = translated(HEADER + FILES, "de.po", Capitals(answers={"%s has {:#25} files": "{:#25} Dateien"}))
    assert result.text == HEADER + FILES
    assert result.problems[1] == "line 8, msgstr[1]: not translated: the translation lost %s: '%d Dateien'"
    assert "could not translate 2 " in result.failure


def test_the_output_is_utf_8_and_says_so():
    text = HEADER + 'msgid "Close"\nmsgstr "Schließen"\n'
    assert translated(text.replace("UTF-8", "ISO-8859-1").encode("latin-1"), "de.po").text == text
    assert translated(text.encode("utf-16"), "de.po").text == text
    assert translated(text.encode("cp1252"), "de.po", encoding="cp1252").text == text


def test_the_source_languages_own_file_is_a_template():
    text = HEADER.replace(": de", ": en") + 'msgid "Close"\nmsgstr "Close"\n'
    result = translated(text, "en.po", Capitals("ja")).text
    assert "Language: ja" in result and "nplurals=1" in result and 'msgstr "CLOSE"' in result


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER.replace(": de", ": fr"), "is a catalogue for fr, but the model translates into de"),
        (HEADER + 'msgid "a"\nmsgstr "b\n', "line 8: not valid PO: expected"),
        (HEADER + 'msgid\xa0"a"\nmsgstr ""\n', "line 7: not valid PO: expected"),
        (HEADER + 'msgid "a \\q"\nmsgstr ""\n', "line 7: not valid PO: expected"),
        (HEADER + 'msgid "a"\n\nmsgid "b"\nmsgstr ""\n', "line 7: not valid PO: an entry needs"),
        (HEADER + FILES.replace("[1]", "[2]"), "line 8: .* not numbered from 0"),
        (HEADER + 'msgid "a"\nmsgstr ""\n' * 2, "line 9: this msgid is on line 7 too"),
        (HEADER.replace("n != 1", "n") + FILES, "Plural-Forms: .* is not valid"),
        (HEADER.replace("UTF-8", "klingon"), "unknown encoding klingon"),
        ("# Nothing.\n", "has no msgid"),
    ],
)
def test_a_bad_file_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        translated(text, "a.po")


PIECES = [*" \n\t\"\\'.%é\u2028", "We rent ", "a boat ", "%s", "%d", "%%", "% d", "5%s", "%<PRIu64>", " &Go"]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=20).map("".join)


@settings(max_examples=60)
@given(TEXTS)
def test_babel_reads_what_was_written(text):
    translator = Capitals()
    translator.translate_segments = lambda segments, _: [Result(x.text) for x in segments]
    result = translated(f'#, c-format\nmsgid {pofile.normalize(text)}\nmsgstr ""\n', "a.pot", translator)
    message = pofile.read_po(io.StringIO(result.text), abort_invalid=True)[text]
    assert (message.string, message.fuzzy) == (text, True)


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="needs gettext")
@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("target", ["ja", "fr", "ru", "ar"])
def test_msgfmt_accepts_the_output(habit, target):
    formats = {
        "c": [
            "%s took % d of %<PRIu64> (5%s, 100%%)\\n",
            "%2$s needs %1$.*3$f now",
            "\\033[1m%s\\033[0m here",
        ],
        "python": ["%(first name)s rents %(count)d boats", "%s is %r"],
        "python-brace": ["{0} rents {boat.name} for {price:.2f}"],
        "qt": ["%1 rents %2"],
        "java": ["{0} doesn''t rent {1,number}"],
    }
    entries = [f'#, {x}-format\nmsgid "{text}"\nmsgstr ""\n' for x, own in formats.items() for text in own]
    entries += [FILES, PLURAL.format("One in %s", "%d in %s"), PLURAL.format("A file", "%d files")]
    entries.append(PLURAL.format("Delete %(name)s?", "Delete %(n)d files?").replace("c-", "python-"))
    result = translated(TEMPLATE + "\n".join(entries), "a.pot", Capitals(target, habit))
    assert result.text.count("#, fuzzy") >= len(entries) - 2
    command = ["msgfmt", "--check", "--use-fuzzy", "-o", "-", "-"]
    checked = subprocess.run(command, input=result.text.encode(), capture_output=True)
    assert checked.returncode == 0, checked.stderr.decode()
