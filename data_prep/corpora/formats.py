"""Readers that turn a corpus's files into sentence pairs, each with the name of its split."""

import hashlib
import logging
import random
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from data_prep.common.errors import InputError
from data_prep.common.text import Pair, read_lines, read_pairs, side_by_side

logger = logging.getLogger(__name__)

Rows = Iterator[tuple[str, Pair]]

# Of every thousand English sentences.
TEST_SHARE, VALID_SHARE = 15, 10


def parallel(split: str, source: Path, target: Path) -> Rows:
    return ((split, pair) for pair in read_pairs(source, target))


def sgml(split: str, source: Path, target: Path) -> Rows:
    return ((split, pair) for pair in side_by_side(source, _segments(source), target, _segments(target)))


def sample(split: str, count: int, source: Path, target: Path) -> Rows:
    """A random choice that is the same every time, made in one pass."""
    rng = random.Random(0)
    chosen: list[Pair] = []
    pairs = (pair for pair in read_pairs(source, target) if all(map(str.strip, pair)))
    for seen, pair in enumerate(pairs):
        if seen < count:
            chosen.append(pair)
        elif (slot := int(rng.random() * (seen + 1))) < count:
            chosen[slot] = pair
    return ((split, pair) for pair in chosen)


def tabbed(split: str, path: Path) -> Rows:
    return ((split, pair) for pair in _tabbed(path))


def tabbed_splits(train: Path, valid: Path, test: Path) -> Rows:
    for split, path in (("train", train), ("valid", valid), ("test", test)):
        yield from tabbed(split, path)


def mslt(split: str, path: Path) -> Rows:
    """As in Niu and Carpuat: the English test speakers' clean transcripts, with French, each pair once."""
    sides: dict[str, dict[str, str]] = {"en": {}, "fr": {}}
    try:
        with zipfile.ZipFile(path) as zipped:
            for name in zipped.namelist():
                if match := re.search(r"(mslt_test_en_\d+)\.t(?:2\.(en)|[3-9]\.(fr))\.snt$", name.lower()):
                    sides[match[2] or match[3]][match[1]] = " ".join(
                        zipped.read(name).decode("utf-16").split()
                    )
    except (zipfile.BadZipFile, UnicodeError) as error:
        raise InputError(f"{path} is damaged or no archive; fetch it again ({error})") from error
    pairs = dict.fromkeys(
        (english, sides["fr"].get(name, "")) for name, english in sorted(sides["en"].items())
    )
    # _x begins a spreadsheet's escape for a control character.
    kept = [pair for pair in pairs if all(text and "_x" not in text for text in pair)]
    if not kept:
        raise InputError(f"{path} holds no English test sentences with French translations")
    return ((split, pair) for pair in kept)


def tabbed_unsplit(path: Path) -> Rows:
    return ((split_of(pair[0]), pair) for pair in _tabbed(path))


def split_of(english: str) -> str:
    """Choose a split by hashing the words, so that it is the same in every language and edition."""
    words = " ".join(re.findall(r"\w+", english.casefold()))
    lot = int.from_bytes(hashlib.sha256(words.encode()).digest()[:8], "big") % 1000
    return "test" if lot < TEST_SHARE else "valid" if lot < TEST_SHARE + VALID_SHARE else "train"


def _tabbed(path: Path) -> Iterator[Pair]:
    """Read lines of English, a tab and the translation. A third column, of credits, is ignored."""
    skipped = 0
    for line in read_lines(path):
        source, *others = line.split("\t")
        if others:
            yield source, others[0]
        else:
            skipped += 1
    if skipped:
        logger.warning("%s: skipped %s line(s) without a tab", path.name, f"{skipped:,}")


def _segments(path: Path) -> Iterator[str]:
    """The segments of a WMT file, which is not well-formed. As in sacreBLEU, entities are not decoded."""
    for line in read_lines(path):
        if match := re.match(r"<seg\b[^>]*>(.*)</seg>", line):
            yield " ".join(match[1].split())
