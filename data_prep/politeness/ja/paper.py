"""The rules of Schioppa et al. (2021), Listing 1 and Tables 16 and 17, with their mistakes."""

from itertools import zip_longest

from data_prep.languages.japanese_tokens import tokenize

# In the order in which they are tried.
FORMS = {
    "formal": (
        "ござい AUX ます AUX",
        "いらっしゃい VERB ます AUX",
        "あり AUX ます AUX",
        "なさい AUX ます AUX",
        "致し VERB ます AUX",
        "ご覧 NOUN に ADP なり VERB ます AUX",
        "拝見 VERB し AUX ます AUX",
        "お NOUN 目 NOUN に ADP 掛かり VERB ます AUX",
        "お NOUN いで VERB に ADP なり VERB ます AUX",
        "伺い VERB ます AUX",
        "参り VERB ます AUX",
        "存知 NOUN し AUX ます AUX",
        "存じ VERB 上げ AUX ます AUX",
        "召し上がり VERB ます AUX",
        "頂く VERB",
        "頂き VERB ます AUX",
        "頂い VERB て SCONJ",
        "差し VERB あげ AUX ます AUX",
        "下さい VERB ます AUX",
        "おっしゃい VERB ます AUX",
        "申し VERB 上げ AUX ます AUX",
    ),
    "polite": (
        "です AUX",
        "でし AUX た AUX",
        "ない AUX",
        "なかっ ADJ た AUX",
        "ます AUX",
        "まし AUX た AUX",
        "ませ AUX ん AUX",
        "ましょう AUX",
        "でしょう AUX",
        "ください VERB",
        "なさい AUX",
        "で AUX ある AUX",
        "で AUX わ PART ない ADJ",
    ),
    "informal": (
        "だ AUX",
        "だっ AUX た AUX",
        "じゃ AUX ない ADJ",
        "じゃ AUX なかっ ADJ た AUX",
        "だろう AUX",
        "だ AUX から SCONJ",
        "だ AUX けど SCONJ",
        "だ AUX って PART",
        "だ AUX っけ",
        "そう ADV だ AUX",
        "よう AUX だ AUX",
    ),
}


def label(target: str, source: str) -> str:
    """The first level that has a form anywhere in the tagged line."""
    tagged = expand(target)
    return next((level for level, forms in FORMS.items() if any(form in tagged for form in forms)), "unknown")


def expand(line: str) -> str:
    """Each word and its universal part of speech, as spaCy's Japanese tokenizer assigns it."""
    from spacy.lang.ja import resolve_pos
    from spacy.parts_of_speech import NAMES

    tokens = list(tokenize(line))
    tags = ["-".join(part for part in token.tag[:4] if part != "*") for token in tokens]
    words, settled = [], None
    for token, tag, next_tag in zip_longest(tokens, tags, tags[1:]):
        pos, settled = (settled, None) if settled else resolve_pos(token.text, tag, next_tag)
        words.append(f"{token.text} {NAMES[pos]}")
    return " ".join(words)
