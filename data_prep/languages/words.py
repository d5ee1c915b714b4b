"""Word boundaries, for languages that write none."""

from collections.abc import Sequence

from data_prep.languages import japanese_tokens as japanese


def split_words(lang: str, lines: Sequence[str]) -> list[str]:
    """The lines with ASCII spaces between their words, as the word aligner reads them."""
    if lang != "ja":
        return list(lines)
    return [" ".join(token.text for token in japanese.tokenize(line)) for line in lines]


def bleu_tokenizer(lang: str) -> str:
    """The name of sacreBLEU's tokenizer for a target language."""
    if lang == "ja":
        japanese.require_mecab()
        return "ja-mecab"
    return "zh" if lang == "zh" else "13a"
