"""Clean an English corpus for a politeness dial, and set its commands apart.

Pairs that mix registers are left out, and so are informal plurals that the English does not ask for.
Commands become a corpus of their own, which `retrofit` samples more often: their register is the hardest.
"""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from data_prep import politeness
from data_prep.common.errors import InputError
from data_prep.common.files import new_folder
from data_prep.common.text import Pair, corpus_file, read_pairs, write_lines
from data_prep.languages import language
from data_prep.politeness.english import Source

SEVERAL_ADDRESSED = re.compile(
    r"\b(you (guys|all|both|two|three|kids|boys|girls|people)|y'all|yourselves|(all|both|two) of you)\b", re.I
)


def sorted_by_address(pairs: Sequence[Pair], lang: str, plural: str | None) -> dict[str, list[Pair]]:
    """The "commands" and the "others". `plural` is a pattern that finds a plural in an informal target."""
    signs = (language(lang).register_signs or {}).values()
    levels = politeness.label(lang, [target for _, target in pairs], [source for source, _ in pairs])
    found: dict[str, list[Pair]] = {"commands": [], "others": []}
    for (source, target), level in zip(pairs, levels, strict=True):
        is_mixed = sum(bool(re.search(sign, target)) for sign in signs) > 1
        is_plural = level == "informal" and plural and re.search(plural, target)
        if is_mixed or (is_plural and not SEVERAL_ADDRESSED.search(source)):
            continue
        english = Source(source)
        is_command = level != "unknown" and english.commands and not english.has("plain you")
        found["commands" if is_command else "others"].append((source, target))
    return found


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m data_prep.corpora.addresses", description=__doc__)
    parser.add_argument("corpus", metavar="PREFIX", help="of the files PREFIX.en and PREFIX.LANG")
    parser.add_argument("-t", "--target-lang", required=True, metavar="LANG")
    parser.add_argument("--plural", metavar="PATTERN", help="finds a plural in an informal target")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="a new folder")
    args = parser.parse_args()
    langs = "en", args.target_lang
    try:
        with new_folder(args.out) as out:
            corpus = list(read_pairs(*(corpus_file(args.corpus, lang) for lang in langs)))
            for name, own in sorted_by_address(corpus, args.target_lang, args.plural).items():
                for side, lang in enumerate(langs):
                    write_lines(out / f"{name}.{lang}", (pair[side] for pair in own))
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
