"""The respectful and humble verbs that make a polite sentence formal."""

from itertools import pairwise

from data_prep.languages.japanese_tokens import Token
from data_prep.politeness.ja.sentences import Sentence

_LEMMAS = {
    *("いらっしゃる", "仰る", "為さる", "召し上がる", "召す", "御覧", "存知", "御座る"),
    *("致す", "頂く", "伺う", "参る", "存じる", "承る", "畏まる", "賜る"),
    *("拝見", "拝借", "拝読", "拝聴"),
}
_PAIRS = {("下さる", "ます"), ("申す", "ます"), ("申す", "上げる"), ("差す", "上げる"), ("恐れる", "入る")}
# These follow お or ご in everyday polite speech too.
_EVERYDAY = {"願う", "願い", "世話", "金", "茶", "腹", "飯", "喋り", "喋る", "馳走", "祈り", "化粧", "休み"}


def is_honorific(sentence: Sentence) -> bool:
    return any(
        (word.lemma in _LEMMAS and (word.tag[5] != "命令形" or after.lemma == "ます"))  # not 寝なさい
        or (word.lemma, after.lemma) in _PAIRS
        or (word.text == "おり" and word.tag[1] == "非自立可能" and after.lemma == "ます")
        or (word.lemma == "御" and _is_honorific_verb(sentence[at + 1 : at + 4]))
        for at, (word, after) in enumerate(pairwise(sentence))
    )


def _is_honorific_verb(words: list[Token]) -> bool:
    """Whether the words follow お or ご as in お待ちください, ご案内します, お読みになる or お目にかかる."""
    lemmas = [word.lemma for word in words]
    if len(words) < 2 or lemmas[0] in _EVERYDAY:
        return False
    if lemmas == ["目", "に", "掛かる"]:
        return True
    verbal = words[0].tag[0] == "動詞" or words[0].tag[2] == "サ変可能"
    return verbal and (lemmas[1] in ("為る", "下さる", "願う") or lemmas[1:] == ["に", "成る"])
