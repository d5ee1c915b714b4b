"""XML and HTML come out well-formed, with the same elements, whatever the model does."""

from collections import Counter
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stand_in import HABITS, StandIn

from fairseq_control import InputError
from fairseq_control.serve.deepl.markup import Run, TagRules, parts_of

XML, HTML = TagRules(ignored={"x"}), TagRules(is_html=True)
PIECES = [
    *(
        "we rent",
        "boat",
        " ",
        " ",
        ". ",
        "\n",
        "&amp;",
        "&lt;b&gt;",
        "&#x27;",
        "&amp;lt;",
        ">",
        '"',
        "%s",
        "{",
        "}",
    ),
    *(
        '<x id="1"></x>',
        "<x>a <b>b</b></x>",
        "<br/>",
        "<e/>",
        "<!-- <a> -->",
        "<![CDATA[a<b & c]]>",
        "<?a b?>",
    ),
]
ELEMENTS = ["<b>{}</b>", "<k a=\"x>y\" b='&amp;'>{}</k>", "<p>{}</p>", "{}"]
documents = st.recursive(
    st.sampled_from(PIECES),
    lambda inner: st.builds(str.format, st.sampled_from(ELEMENTS), st.lists(inner, max_size=5).map("".join)),
    max_leaves=14,
)


def translated(parts, translate):
    def restored(run):
        text = run.restored(translate(run.text))
        return translated(run.apart(), translate) if text is None else text

    return "".join(restored(x) if isinstance(x, Run) else x for x in parts)


def elements(text):
    found = ElementTree.fromstring(f"<root>{text}</root>").iter()
    return Counter((x.tag, *x.items(), "".join(x.itertext()) if x.tag == "x" else "") for x in found)


@settings(max_examples=150)
@given(documents, st.sampled_from(HABITS), st.booleans())
def test_xml_keeps_its_elements(document, habit, detects_outline):
    parts = parts_of(document, TagRules(ignored={"x"}, detects_outline=detects_outline))
    assert elements(translated(parts, lambda text: StandIn(habit).result(text).text)) == elements(document)


@given(documents, st.lists(st.sampled_from(["<", ">", "&", "&foo;", "&#0;", "<1>", "</1>", "<br/>", "]]>"])))
def test_whatever_a_model_adds_is_escaped(document, added):
    output = translated(parts_of(document, XML), lambda text: text + "".join(added))
    assert elements(output).keys() == elements(document).keys()


@pytest.mark.parametrize(
    ("rules", "text", "runs"),
    [
        (XML, "<d>\n <t>One</t>\n <q1>Two <k>big</k> cats</q1></d>", ["One", "Two <8>big</8> cats"]),
        (XML, "Open <x>the <b>menu</b></x> now", ['Open <x id="1"/> now']),
        (XML, 'Click <x id="6"></x>here<x id="9"></x>.', ["Click <1>here</1>."]),
        (XML, 'Size <x id="6"></x>x<x id="9"></x>', ['Size <x id="1"/>x<x id="4"/>']),
        (XML, "a < b & &name; <![CDATA[<c>]]>", ["a &lt; b &amp; &name; &lt;c&gt;"]),
        (TagRules(splitting={"s"}), "One <b>two <s>three</s></b>", ["One ", "two ", "three"]),
        (TagRules(non_splitting={"k"}), "<k>One </k><k>two</k>", ["<0>One </0><3>two</3>"]),
        (TagRules(detects_outline=False), "<k>One </k><p>two</p>", ["<0>One </0><3>two</3>"]),
        (HTML, "<P>One<p>Two <EM>cats</em> &copy 5", ["One", "Two <4>cats</4> © 5"]),
        (HTML, "<li>One<li><a>Two</a> <a>Three</a>", ["One", "Two", "Three"]),
        (HTML, "Run <code>ls</code> <i class='a notranslate'>Foo</i>", ['Run <x id="1"/> <x id="5"/>']),
        (HTML, "<style>p>b{}</style><script>if(a<b)c('<p>d')</script>", []),
    ],
)
def test_what_the_translator_sees(rules, text, runs):
    assert [x.text for x in parts_of(text, rules) if isinstance(x, Run)] == runs


def test_no_entity_is_expanded():
    text = '<?xml version="1.0"?><!DOCTYPE d [<!ENTITY e SYSTEM "secret.txt">]><d>{} &e;</d>'
    assert translated(parts_of(text.format("buy"), XML), StandIn().translate) == text.format("BUY")


@pytest.mark.parametrize("text", ["<a>", "</a>", "<a><b></a></b>", "<a></A>"])
def test_tags_that_do_not_match_are_refused_in_xml_and_kept_in_html(text):
    with pytest.raises(InputError, match="not well-formed"):
        parts_of(text, XML)
    assert translated(parts_of(text, HTML), str) == text
