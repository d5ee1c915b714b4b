"""Links from the output of METEOR's `Matcher`."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from pathlib import Path

from data_prep.common.errors import InputError
from data_prep.common.text import read_lines
from fairseq_control.evaluation.measures.lepod.alignment import Alignment, Link

SIGNATURE = "links:meteor|tok:given|case:lc"
HEADING = "Line2Start:Length"
LINK = re.compile(r"(\d+):([1-9]\d*)\s+(\d+):([1-9]\d*)(\s|$)")


def read_alignments(path: Path, firsts: Sequence[str], seconds: Sequence[str]) -> list[Alignment]:
    """Read METEOR's tokens and links. The two texts serve only to check that the file is theirs."""
    blocks = list(_blocks(path))
    if len(blocks) != len(firsts):
        raise InputError(f"{path} has {len(blocks)} alignments for {len(firsts)} lines")
    for line, ((number, found), *texts) in enumerate(zip(blocks, firsts, seconds, strict=True), start=1):
        if [_letters(" ".join(x)) for x in (found.first, found.second)] != list(map(_letters, texts)):
            raise InputError(
                f"{path}, line {number}: these are not the words of line {line} of the two files; "
                "give METEOR the same files in the same order"
            )
    return [alignment for _, alignment in blocks]


def _blocks(path: Path) -> Iterator[tuple[int, Alignment]]:
    lines = enumerate(read_lines(path), start=1)
    for start, title in lines:
        if not title.strip():
            continue
        head = [line for _, line in islice(lines, 3)]
        if len(head) < 3 or not head[2].startswith(HEADING):
            raise InputError(
                f"{path}, line {start}: expected a title, two sentences and {HEADING}, "
                "as METEOR's Matcher writes them"
            )
        # Java splits only at these characters, so a no-break space is part of a word.
        first, second = (re.findall(r"[^ \t\r\f]+", line.lower()) for line in head[:2])
        links, free = [], [set(range(len(first))), set(range(len(second)))]
        for number, line in takewhile(lambda entry: entry[1].strip(), lines):
            if not (match := LINK.match(line)):
                raise InputError(f"{path}, line {number}: expected START:LENGTH START:LENGTH, got {line!r}")
            j, n, i, m = map(int, match.groups()[:4])
            for unlinked, span in zip(free, [range(i, i + m), range(j, j + n)], strict=True):
                if not all(position in unlinked for position in span):
                    raise InputError(f"{path}, line {number}: links a word twice, or one past the end")
                unlinked.difference_update(span)
            links.append(Link(i, j, m, n))
        yield start, Alignment(first, second, links)


def _letters(text: str) -> str:
    """The letters and digits of a line, which do not depend on its tokenisation."""
    return "".join(filter(str.isalnum, html.unescape(text).casefold()))
