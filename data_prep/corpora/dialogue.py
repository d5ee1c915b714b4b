"""Download small corpora that address their reader, and write each as plain text in NAME-en-LANG.

chat is BConTrasT (Farajian et al. 2020, CC BY-SA 4.0), in German. cocoa is the training part of CoCoA-MT
(Nadejde et al. 2022, CDLA-Sharing-1.0), with a formal and an informal reference for each source.
software has the strings of the ticket shop pretix (Apache-2.0); in German they are formal and informal too.
"""

import argparse
import json
import logging
import re
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from data_prep.common.errors import InputError
from data_prep.common.files import new_folder
from data_prep.common.text import Pair, read_lines, write_lines
from data_prep.corpora.archives import Archive
from data_prep.corpora.download import download

GITHUB = "https://raw.githubusercontent.com"
CHAT = f"{GITHUB}/Unbabel/BConTrasT/96f33050c704eea1c10da6e8effcfb5495539e74"
CHAT_SUMS = {
    "train": "9bfef7e7f7cf4f80dd766ed1396e80e5b3535b71bc8052e0b9adcbf753f40a4d",
    "dev": "b4b001dd093b5b1719d83bd2b6ad367bb7ed2c2793feb4ce751c3d1ff4485f72",
}
COCOA = f"{GITHUB}/amazon-science/contrastive-controlled-mt/937ad6a5444990731ff2ea59553f2c812cbeb9cb"
PRETIX = f"{GITHUB}/pretix/pretix/v2026.10.1/src/pretix/locale"
VALID_EVERY = 9  # of pretix's strings

Fetch = Callable[[Archive], Path]


def write_chat(fetch: Fetch, folder: Path, lang: str) -> None:
    if lang != "de":
        raise InputError("the corpus chat exists only in German")
    folder.mkdir(exist_ok=True)
    train, dev = (
        chat_pairs(fetch(Archive(f"{CHAT}/{split}.json", (), f"sha256:{digest}", is_packed=False)))
        for split, digest in CHAT_SUMS.items()
    )
    seen = {english for english, _ in train}
    for split, pairs in (("train", train), ("valid", [pair for pair in dev if pair[0] not in seen])):
        for ending, lines in zip(("en", lang), zip(*pairs, strict=True), strict=True):
            write_lines(folder / f"{split}.{ending}", lines)


def chat_pairs(path: Path) -> list[Pair]:
    """The English and German of each turn. The agents wrote English, and the customers German."""
    turns = [turn for dialogue in json.loads(path.read_bytes()).values() for turn in dialogue]
    pairs = [(x["source"], x["target"])[:: 1 if x["speaker"] == "agent" else -1] for x in turns]
    return [(" ".join(english.split()), " ".join(german.split())) for english, german in pairs]


def write_cocoa(fetch: Fetch, folder: Path, lang: str) -> None:
    folder.mkdir(exist_ok=True)
    for ending in ("en", f"formal.annotated.{lang}", f"informal.annotated.{lang}"):
        urls = [
            f"{COCOA}/CoCoA-MT/train/en-{lang}/formality-control.train.{domain}.en-{lang}.{ending}"
            for domain in ("telephony", "topical_chat")
        ]
        lines = [line for url in urls for line in read_lines(fetch(Archive(url, (), is_packed=False)))]
        write_lines(folder / f"train.{ending}", lines)
        write_lines(
            folder / f"train.{ending.replace('annotated.', '')}", (re.sub(r"\[/?F\]", "", x) for x in lines)
        )


def write_software(fetch: Fetch, folder: Path, lang: str) -> None:
    folder.mkdir(exist_ok=True)
    locales = {"formal.de": "de", "informal.de": "de_Informal"} if lang == "de" else {lang: lang}
    sides = {}
    for ending, locale in locales.items():
        url = f"{PRETIX}/{locale}/LC_MESSAGES/django.po"
        sides[ending] = one_line_strings(fetch(Archive(url, (), saved_as=f"{locale}.po", is_packed=False)))
    sources = sorted(set.intersection(*map(set, sides.values())))
    sides["en"] = {source: source for source in sources}
    for split in ("train", "valid"):
        own = [x for number, x in enumerate(sources, 1) if (number % VALID_EVERY == 0) == (split == "valid")]
        for ending, strings in sides.items():
            write_lines(folder / f"{split}.{ending}", map(strings.__getitem__, own))


def one_line_strings(path: Path) -> dict[str, str]:
    """The finished translations of a PO file that have no plural and no line break, by their source."""
    from babel.messages.pofile import read_po

    with path.open("rb") as file:
        pairs = [(x.id, x.string) for x in read_po(file) if not x.fuzzy]
    texts = [(x, y) for x, y in pairs if isinstance(x, str) and isinstance(y, str)]
    return {x: y for x, y in texts if x and y and len((x + y).splitlines()) == 1}


WRITERS = {"chat": write_chat, "cocoa": write_cocoa, "software": write_software}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m data_prep.corpora.dialogue", description=__doc__)
    parser.add_argument("names", nargs="+", choices=WRITERS, metavar="NAME", help=", ".join(WRITERS))
    parser.add_argument("-t", "--target-lang", required=True, choices=("de", "fr"))
    parser.add_argument("--downloads", required=True, type=Path, metavar="DIR", help="keeps the downloads")
    parser.add_argument("--mirror", metavar="URL", help="download from URL/FILE")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="a new folder")
    args = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    try:
        with new_folder(args.out) as out:
            fetch = partial(download, folder=args.downloads, mirror=args.mirror)
            for name in args.names:
                WRITERS[name](fetch, out / f"{name}-en-{args.target_lang}", args.target_lang)
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
