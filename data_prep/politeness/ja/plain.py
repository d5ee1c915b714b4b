"""Signs of plain speech, in a sentence that has no polite ending."""

from itertools import pairwise

from data_prep.languages.japanese_tokens import Token
from data_prep.politeness.ja.clauses import is_finite
from data_prep.politeness.ja.sentences import Sentence, is_word

_CASUAL_WORDS = {
    *("うん", "ううん", "やあ", "おい", "ねえ", "バイバイ", "俺", "御前"),
    *("有り難う", "御免", "御早う", "おめでとう", "頂戴", "御覧", "宜しく"),
}
_CASUAL_ENDINGS = (
    "だめ",
    "ダメ",
    "駄目",
    "つもり",
    "嫌い",
    "とこ",
    "かも",
    "おやすみ",
    "お願い",
    "おねがい",
    "おはよう",
)
_INFLECTED = ("動詞", "形容詞", "助動詞")
_NOUNS = ("名詞", "代名詞", "接頭辞", "接尾辞")


def is_plain(sentence: Sentence) -> bool:
    words = list(filter(is_word, sentence))
    if not words:
        return False
    return (
        _is_plain_ending(words[-1])
        or "".join(word.text for word in words[-3:]).endswith(_CASUAL_ENDINGS)
        or any(word.tag[1] == "終助詞" or word.lemma in _CASUAL_WORDS for word in words)
        or any(_is_predicate(word, after) for word, after in pairwise(sentence))
        or _drops_copula(words, question=sentence[-1].text == "?")
    )


def _is_plain_ending(word: Token) -> bool:
    """Whether the word ends a plain sentence (行く, 行け, 好き) or trails off: 待って, 行くの, 行けば."""
    return word.tag[0] in (*_INFLECTED, "形状詞") or word.tag[1] in ("接続助詞", "準体助詞")


def _is_predicate(word: Token, after: Token) -> bool:
    """Whether the word is a request (待って、トム) or a finite form that modifies no noun."""
    if word.tag[1] == "接続助詞" and word.lemma in ("て", "で"):
        return after.tag[1] == "読点"
    return is_finite(word) and after.tag[0] not in _NOUNS


def _drops_copula(words: list[Token], question: bool) -> bool:
    """Whether です is left out, as in これは本. A bare topic, as in お名前は?, suits any register."""
    if words[-1].text == "は":
        return False
    return question or any(word.text in ("は", "が", "って") and word.tag[0] == "助詞" for word in words)
