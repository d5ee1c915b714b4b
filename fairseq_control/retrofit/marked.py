"""Reading sentences in which a writer has marked what may be left out, or said more briefly."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from data_prep.common.errors import InputError
from data_prep.common.text import read_lines

MARK = re.compile(r"\[([^][|]+)\|?([^][|]*)\]")  # [optional words], or [these words|fewer words]


class MarkedSentence(NamedTuple):
    line: str

    @property
    def marks(self) -> int:
        return len(MARK.findall(self.line))

    @property
    def rewordings(self) -> tuple[int, ...]:
        """The numbers of the marks that have other words, and so keep the whole meaning."""
        return tuple(number for number, (_, brief) in enumerate(MARK.findall(self.line)) if brief)

    def text(self, applied: Collection[int] = ()) -> str:
        """The sentence with the marks of these numbers applied."""
        numbers = iter(range(self.marks))
        text = MARK.sub(lambda mark: mark[2 if next(numbers) in applied else 1], self.line)
        text = re.sub(r" (?=[,.!?](?: |$))", "", " ".join(text.split()))
        return text[:1].upper() + text[1:] if self.line.lstrip("[")[:1].isupper() else text


def read_marked(path: Path) -> list[MarkedSentence]:
    sentences = []
    for number, line in enumerate(map(str.strip, read_lines(path)), start=1):
        if set("[|]") & set(MARK.sub("", line)):
            raise InputError(f"{path}, line {number}: write [optional words] or [these words|fewer words]")
        if line:
            sentences.append(MarkedSentence(line))
    if not any(sentence.marks for sentence in sentences):
        raise InputError(f"{path} marks no [optional words] and no [these words|fewer words]")
    return sentences
