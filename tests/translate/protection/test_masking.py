"""Terms, numbers, markup and unknown characters come through a translation."""

from hypothesis import given, settings
from hypothesis import strategies as st
from stand_in import StandIn

from fairseq_control.translate.protection.masking import Protection

WHOLE = ["{count}", "%1$s", "https://example.com/a", "my car"]


def test_unknown_characters_and_terms_come_through(translator):
    plain = translator.translate("We rent Tom's boat soon.", monotonicity=0.05)
    assert "Toms" in plain
    for source, keep, expected in [
        ("👍🏽 We rent Tom's boat soon. 😀", (), f"👍🏽 {plain} 😀"),
        ("We rent Łucja's boat soon.", (), plain.replace("Tom", "Łucja")),
        ("We rent my car's boat soon.", "my car", plain.replace("Tom", "my car")),
        ("We rent Yes! It’s On's boat soon.", "Yes! It's On", plain.replace("Tom", "Yes! It’s On")),
        ("We rent {user}'s boat soon.", (), plain.replace("Tom", "{user}")),
        ("<b>We rent Tom’s boat soon.</b> We rent Tom's boat soon.", (), f"<b>{plain}</b> {plain}"),
        ("[We rent Tom's boat soon.] We rent Tom's boat soon.", (), f"[{plain}] {plain}"),
        ("We rent <b><i>{user}</i></b>'s boat soon.", (), plain.replace("Tom", "<b><i>{user}</i></b>")),
        ("We rent <b>my car</b>'s boat soon.", "my car", plain.replace("Tom", "<b>my car</b>")),
        ("We rent @tomさん's boat soon.", (), plain.replace("Tom", "@tomさん")),
        ('<a title="Next >">We rent Tom\'s boat soon.</a>', (), f'<a title="Next >">{plain}</a>'),
        ("1️⃣ 2027 ♞", (), "1️⃣ 2027 ♞"),
    ]:
        assert translator.translate(source, keep=keep, monotonicity=0.05) == expected


def test_links_numbers_and_capitals(translator):
    for term in ("https://example.com/a.html", "tom@example.org", "1,250", "5 €", "555-0123", "<b>7</b>"):
        assert term in translator.translate(f"We rent {term} soon.")
    capitals = translator.translate("WE RENT Tom'S BOAT SOON.", keep="Tom")
    assert capitals == translator.translate("We rent Tom's boat soon.").upper().replace("TOM", "Tom")


@settings(max_examples=60)
@given(
    st.lists(
        st.sampled_from(["We", "rent", "boat", "Tom", "25", ".", "Łódź", "東京", "🙂", "a\\b", "C++", "]^"])
    )
)
def test_nothing_protected_is_ever_lost(translator, words):
    (best,) = translator.nbest(" ".join(words), 1, keep=["boat", "C++"], beam=2)
    assert all(
        best.text.count(x) >= words.count(x) for x in {"boat", "Łódź", "東京", "🙂", "a\\b", "C++", "]^"}
    )


@given(st.lists(st.sampled_from(["<b>", "</b>", "🙂", "We", "rent", *WHOLE]), max_size=6))
def test_no_mark_lands_inside_what_is_protected(translator, words):
    (best,) = translator.nbest(" ".join(words), 1, keep="my car", beam=1)
    assert all(best.text.count(x) >= words.count(x) for x in WHOLE)


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(["<b>", "</b>", "🙂", " ", " we ", "<b>{n}</b>", "<i>7</i>", "船"]), max_size=7)
)
def test_each_masking_hides_what_is_protected_and_restores_it(translator, parts):
    for masked in Protection(translator.vocabulary.source, []).maskings("".join(parts)):
        assert masked.is_copied or not set(masked.text) & set("<>{}🙂船")
        assert sorted(masked.restore(masked.text).replace(" ", "")) == sorted("".join(parts).replace(" ", ""))


def test_a_term_that_repeats_is_kept_each_time(translator):
    masked = next(Protection(translator.vocabulary.source, ["boat"]).maskings("boat " * 3000 + "we"))
    assert masked.restore(masked.text).split() == ["boat"] * 3000 + ["we"]
    assert masked.restore(masked.text.partition(" ")[2]) is None


def test_a_lower_cased_model_keeps_terms():
    stand_in = StandIn(str.lower)
    stand_in.words.is_lower_cased = True
    result = stand_in.result("Ask {name} about the iPhone.", keep=["iPhone"])
    assert (result.text, result.problems) == ("ask {name} about the iPhone.", ())
    assert stand_in.seen == ["Ask Tom about the iPhone."]
