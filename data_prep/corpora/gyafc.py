"""GYAFC (Rao and Tetreault, 2018), from the user's copy, with its two domains joined."""

from collections.abc import Iterator
from pathlib import Path

from data_prep.common.errors import InputError
from data_prep.common.text import read_pairs

DOMAINS = ("Entertainment_Music", "Family_Relationships")
STYLES = ("informal", "formal")
REFERENCES = [f".ref{index}" for index in range(4)]


def files(data: Path) -> list[Path]:
    return list(dict.fromkeys(path for sides in _sides(data) for _, path in sides))


def lines(data: Path) -> Iterator[tuple[str, str]]:
    """Yield the name of an output file and a line for it."""
    for (name, path), *others in _sides(data):
        for index, (other_name, other_path) in enumerate(others):
            for text, other_text in read_pairs(path, other_path):
                if index == 0:
                    yield name, text
                yield other_name, other_text


def _sides(data: Path) -> Iterator[list[tuple[str, Path]]]:
    """Groups of parallel files. Tuning and test sentences of each style have four rewrites in the other."""
    root = data / "GYAFC_Corpus" if (data / "GYAFC_Corpus").is_dir() else data
    for folder in (root / domain for domain in DOMAINS):
        groups = [[(f"train.{style}", folder / "train" / style) for style in STYLES]]
        for style, other in (STYLES, STYLES[::-1]):
            tune, test = folder / "tune", folder / "test"
            groups += [
                [(f"valid.{style}", tune / style), (f"valid.{other}", tune / (other + x))] for x in REFERENCES
            ]
            groups.append([(f"test.{x}", test / x) for x in (style, *(other + x for x in REFERENCES))])
        if missing := [path for group in groups for _, path in group if not path.is_file()]:
            raise InputError(
                f"{data} holds neither train.informal and train.formal, nor GYAFC's {missing[0]}"
            )
        yield from groups
