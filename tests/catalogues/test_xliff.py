"""XLIFF 1.2 and 2."""

import re
from xml.etree import ElementTree

import pytest
from catalogue_helpers import Capitals, translated
from hypothesis import given, settings
from hypothesis import strategies as st
from stand_in import HABITS, reorders

from fairseq_control import Budget, InputError

pytest.importorskip("babel")

MARK = 'state="needs-review-translation" state-qualifier="mt-suggestion"'


def version_1(body, languages='source-language="en-US" target-language="de"'):
    return f"""<?xml version='1.0' encoding='utf-8'?>
<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2"><!-- é -->
<file {languages} original="a > b"><body>{body}</body></file></xliff>"""


def version_2(body, languages='srcLang="en" trgLang="de"'):
    return f'<x:xliff xmlns:x="urn:x" version="2.0" {languages}><x:file id="f">{body}</x:file></x:xliff>'


def target(source, translator=None):
    text = version_1(f'<trans-unit id="1"><source>{source}</source></trans-unit>')
    result = translated(text, "a.xlf", translator)
    ElementTree.fromstring(result.text)
    return match[1] if (match := re.search(f"(?s)<target {MARK}>(.*)</target>", result.text)) else None


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_only_new_targets_change(line_end):
    body = """
      <trans-unit id="1">
        <source>Save &amp; go</source>{}
        <alt-trans><target>Sichern</target></alt-trans>
      </trans-unit>
      <group><trans-unit id="2"><source>Open</source>{}<note>A verb</note></trans-unit></group>
      <trans-unit id="3"><source>Shut</source>{}</trans-unit>
      <trans-unit id="4"><source>OK</source><target>OK</target></trans-unit>
      <trans-unit id="5"><source>Stop</source><target state="new">Halt</target></trans-unit>
      <trans-unit id="6" approved="yes"><source>The</source><target/></trans-unit>
      <group translate="no"><trans-unit id="7"><source>Acme</source></trans-unit></group>"""
    before = version_1(
        body.format("", "<target />", '<target state="new">Shut</target>'), 'source-language="en"'
    )
    new = [f"<target {MARK}>{x}</target>" for x in ("SAVE &amp; GO", "OPEN", "SHUT")]
    after = version_1(body.format("\n        " + new[0], *new[1:]), 'source-language="en"')
    result = translated(before.replace("\n", line_end), "a.xliff")
    assert result.text == after.replace('b">', 'b" target-language="de">').replace("\n", line_end)
    assert result.summary.startswith("3 strings translated, 3 kept")
    assert translated(result.text, "a.xlf").text == result.text


def test_version_2_marks_the_segment_and_shares_a_limit():
    body = (
        '<x:unit id="u" slr:sizeRestriction="0,19"><x:segment{}><x:source>Go.</x:source>{}</x:segment>'
        "<x:ignorable><x:source> </x:source></x:ignorable>"
        '<x:segment state="final"><x:source>Do it.</x:source><x:target>Tu es.</x:target></x:segment></x:unit>'
    )
    translator = Capitals()
    result = translated(version_2(body.format("", ""), 'srcLang="en"'), "a.xlf", translator)
    mark = ' state="translated" subState="fairseq-control:mt"'
    assert result.text == version_2(body.format(mark, "<x:target>GO.</x:target>"))
    assert [x.budget for x in translator.segments] == [Budget(0, 6)]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('so <g id="1">we</g> rent <x id="2"/> now', 'NOW <x id="2"/> RENT <g id="1">WE</g> SO'),
        ('so <pc id="1">we</pc> rent <ph id="2">%s</ph>', '<ph id="2">%s</ph> RENT <pc id="1">WE</pc> SO'),
        (
            '<bpt id="1">&lt;b></bpt>we<ept id="1">x</ept> go',
            'GO <bpt id="1">&lt;b></bpt>WE<ept id="1">x</ept>',
        ),
        ('<sc id="1"/>we<ec startRef="1"/> go', 'GO <sc id="1"/>WE<ec startRef="1"/>'),
        (
            '<x id="START_LINK_1"/>we<x id="CLOSE_LINK"/> go',
            'GO <x id="START_LINK_1"/>WE<x id="CLOSE_LINK"/>',
        ),
        ('use <mrk mtype="protected">my app</mrk>', '<mrk mtype="protected">my app</mrk> USE'),
        (
            'use <sm id="1" translate="no"/>it<em startRef="1"/>',
            '<sm id="1" translate="no"/>it<em startRef="1"/> USE',
        ),
        ("<![CDATA[<b>we</b> go]]>", "<![CDATA[GO <b>WE</b>]]>"),
        ("&lt;b>we&lt;/b> go", "GO &lt;b&gt;WE&lt;/b&gt;"),
        ("so we\n      Go", "GO WE SO"),
    ],
)
def test_inline_elements_move_with_their_words(source, expected):
    assert target(source, Capitals(habit=reorders)) == expected


def test_angulars_plural_stays_one_choice_and_is_translated_with_numbers():
    plural = '{{VAR_PLURAL, plural, one {{<x id="N"/> {} }} other {{<x id="N"/> {} }}}}'
    translator = Capitals()
    assert target(plural.format("car here", "cars here"), translator) == plural.format(
        "CAR HERE", "CARS HERE"
    )
    assert translator.model.seen == ["1 car here", "25 cars here"]


def test_a_segmented_source_gives_a_segmented_target():
    marks = '<mrk mtype="seg" mid="1">Go on.</mrk> <mrk mtype="seg" mid="2">Do it.</mrk>'
    unit = f'<trans-unit id="1"><source>Go on. Do it.</source><seg-source>{marks}</seg-source></trans-unit>'
    expected = marks.replace("Go on", "GO ON").replace("Do it", "DO IT")
    assert f"</seg-source><target {MARK}>{expected}</target>" in translated(version_1(unit), "a.xlf").text


LEAVES = ["we rent", "Go.", "&lt;1>", "{item_1}", "&amp;", '<x id="a"/>', '<x ctype="lb"/>', '<bx id="b"/>']
CONTENTS = st.recursive(
    st.sampled_from([*LEAVES, '<ex id="b"/>']),
    lambda x: x.map('<g id="c">{}</g>'.format) | st.tuples(x, st.sampled_from(["", " "]), x).map("".join),
    max_leaves=8,
)


@settings(max_examples=80)
@given(CONTENTS, st.sampled_from(HABITS))
def test_a_target_is_well_formed_and_has_the_elements_of_its_source(source, habit):
    if (written := target(source, Capitals(habit=habit))) is not None:
        assert sorted(re.findall("<[^>]*>", written)) == sorted(re.findall("<[^>]*>", source))


def test_a_limit_counts_characters_but_no_elements():
    units = (
        '<group maxwidth="{}" size-unit="char"><trans-unit id="a"><source><g id="1">Go</g> on</source>'
        "</trans-unit></group>"
        '<trans-unit id="b" maxwidth="90" size-unit="pixel"><source>Go</source></trans-unit>'
    )
    unchecked = "unit b: its maxwidth of 90 is not checked, because its size-unit is pixel"
    assert translated(version_1(units.format(5)), "a.xlf").problems == [unchecked]
    result = translated(version_1(units.format(4)), "a.xlf")
    assert result.problems == ["unit a: does not fit: 5 characters for 4", unchecked]
    assert result.review[0].after == '<g id="1">GO</g> ON'


def test_another_encoding_becomes_utf_8():
    text = version_1("")
    for encoding in ("ISO-8859-1", "UTF-16"):
        result = translated(text.replace("utf-8", encoding).encode(encoding), "a.xlf")
        assert result.text.lstrip("\ufeff") == text.replace("utf-8", "UTF-8")


def test_no_entity_is_read(tmp_path):
    (secret := tmp_path / "secret").write_text('<!ENTITY e "secret">')
    for doctype in (f'[<!ENTITY e SYSTEM "{secret}">]', '[<!ENTITY e "text">]', f'SYSTEM "{secret}"'):
        with pytest.raises(InputError, match="line 1: the entity e is not read"):
            translated(f"<!DOCTYPE xliff {doctype}><xliff>&e;</xliff>", "a.xlf")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (version_1("<trans-unit>"), "line 3: not valid XML: mismatched tag"),
        ("<resources/>", "is not XLIFF"),
        ("<xliff/>", "has no <file>"),
        (version_1("<group>" * 200), "nested more than 100 deep"),
        (version_1("", 'source-language="en" target-language="fr"'), "is a catalogue for fr"),
        (version_2("", 'srcLang="it"'), "has it as its source"),
    ],
)
def test_a_bad_file_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        translated(text, "a.xlf")
