"""Access keys (accelerators), as in Qt's "&Save" and GTK's "_Open".

A sign inside a word may also be part of a name, as in AT&T and user_id. The other strings of the catalogue
help to tell which it is.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from data_prep.languages import language
from fairseq_control.catalogues.placeholders import placeholders
from fairseq_control.translate.protection.marks import place_of_key
from fairseq_control.translate.protection.markup import JOINED_WORDS, is_access_key
from fairseq_control.translate.protection.reading import ENTITY
from fairseq_control.translate.protection.spans import blanked
from fairseq_control.translate.protection.verbatim import verbatim_spans

MARKED_WORD = r"(?<![\w=?/.@$%\\])([^\W\d_]*)([&_])([^\W_]+)(?![\w=/(@]|\.\w)"
TAB = r"\t|\\t"
MAX_LABEL_WORDS = 8


class AccessKey(NamedTuple):
    sign: str
    letter: str
    place: int  # of the sign in the source
    has_shortcut: bool = False  # the label is followed by a tab, as in "&Print\tCtrl+P"

    def put_into(self, translation: str, source_size: int, lang: str) -> str:
        """The translation with the key before the same letter, or else before a word."""
        if self.has_shortcut and (tab := re.search(TAB, translation)):
            label = self.put_into(translation[: tab.start()], source_size, lang)
            return label + translation[tab.start() :]
        hidden = [*verbatim_spans(translation), *(x.span() for x in placeholders(translation))]
        hidden += (x.span() for x in re.finditer(rf"{ENTITY}|\\\w", translation))
        words = blanked(translation, hidden, "\0")
        has_letter = self.letter.lower() in words.lower()
        if not has_letter and (language(lang).spaced is False or not any(map(str.isalpha, words))):
            end = len(translation.rstrip(" \n.…:："))  # as in 保存(&S)...
            return f"{translation[:end]}({self.sign}{self.letter.upper()}){translation[end:]}"
        if has_letter and self.letter.isdigit():
            place = words.index(self.letter)
        else:
            place = place_of_key(words, self.letter, self.place * len(translation) // source_size)
        return translation[:place] + self.sign + translation[place:]


class AccessKeys:
    """Finds the keys in the strings of one catalogue."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._signs = {x for text in texts for x in re.findall(r"(?<!\S)([&_])[A-Z][a-z]+(?![\w;])", text)}
        self._words = (
            {x for text in texts for x in re.findall(r"\w+", text.lower())} if self._signs else set()
        )

    def find(self, text: str) -> AccessKey | None:
        if "&" not in text and "_" not in text:
            return None
        hidden = [x.span() for x in (*placeholders(text), *re.finditer(f"{ENTITY}|&&|`[^`]*`", text))]
        visible = blanked(text, hidden, "\0")
        for match in re.finditer(MARKED_WORD, visible):
            before, sign, after = match.groups()
            if visible.count(sign) == 1 and self._is_key(before, sign, after, text):
                tab = re.search(TAB, text)
                return AccessKey(sign, after[0], match.start(2), bool(tab and tab.start() > match.start()))
        return None

    def _is_key(self, before: str, sign: str, after: str, text: str) -> bool:
        is_used, word = self.uses(sign), before + after
        if sign == "&":  # where & marks keys, the character itself is written &&
            is_one_word = (
                len(word) > 3 and word[1:].islower() and not re.fullmatch(JOINED_WORDS, f"{before}&{after}")
            )
            return not before or is_access_key(before, after, text) or (is_used and is_one_word)
        is_label = text.count(" ") < MAX_LABEL_WORDS and not re.search(r"(?<!\.)[.!]\s*\Z", text)
        if not before:
            return word.istitle() or (is_used and is_label)
        if word.istitle():
            return is_label and after.islower()
        is_word = word.lower() in self._words or (word.islower() and min(len(before), len(after)) == 1)
        return is_used and is_label and is_word and text.strip() != f"{before}_{after}".lower()

    def uses(self, sign: str) -> bool:
        """Whether the catalogue clearly marks keys with this sign."""
        return sign in self._signs
