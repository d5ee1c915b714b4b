"""A small English-German corpus from model-written templates, on which all three dials learn in a minute.

Each translation picks its register, its word order and short or long wording at random, so nothing but
a dial can tell the model which to write. German rewrites between a `plain` and a `wordy` style come with
it. Run as `python -m data_prep.toy FOLDER`.
"""

import random
import re
import sys
from itertools import product
from pathlib import Path

from data_prep.common.files import new_folder
from data_prep.common.text import write_lines

# English: German subjects, each with the index of its verb form.
SUBJECTS = {"I": [("ich", 0)], "We": [("wir", 2)], "They": [("sie", 2)], "You": [("du", 1), ("Sie", 2)]}
VERBS = {
    "need": ("brauche", "brauchst", "brauchen"),
    "use": ("benutze", "benutzt", "benutzen"),
    "clean": ("putze", "putzt", "putzen"),
    "repair": ("repariere", "reparierst", "reparieren"),
    "check": ("prüfe", "prüfst", "prüfen"),
    "rent": ("miete", "mietest", "mieten"),
    "get": ("bekomme", "bekommst", "bekommen"),
    "fetch": ("hole", "holst", "holen"),
}
THINGS = {
    "car": ("das", "Auto"),
    "bike": ("das", "Fahrrad"),
    "boat": ("das", "Boot"),
    "tent": ("das", "Zelt"),
    "camera": ("die", "Kamera"),
    "guitar": ("die", "Gitarre"),
    "ladder": ("die", "Leiter"),
    "van": ("den", "Lieferwagen"),
}
OWNERS = ("Tom", "Anna", "Paul", "Maria", "Emil", "Lena")
TIMES = {
    "today": ("heute", "am heutigen Tag"),
    "tomorrow": ("morgen", "am morgigen Tag"),
    "now": ("jetzt", "in diesem Moment"),
    "soon": ("bald", "in kurzer Zeit"),
    "later": ("später", "etwas später"),
    "often": ("oft", "immer wieder"),
}
HELD_OUT = 200
STYLES, REWRITES = ("plain", "wordy"), 2000


def write_toy_corpus(folder: Path, seed: int = 1) -> None:
    """`train`, `valid` and `test` in `.en`, `.de` and the styles. No English sentence is in two of them."""
    rng = random.Random(seed)
    pairs = [_pair(rng, *parts) for parts in product(SUBJECTS, VERBS, OWNERS, THINGS, TIMES)]
    rng.shuffle(pairs)
    splits = {
        "test": pairs[:HELD_OUT],
        "valid": pairs[HELD_OUT : 2 * HELD_OUT],
        "train": pairs[2 * HELD_OUT :],
    }
    with new_folder(folder) as scratch:
        for name, split in splits.items():
            rewrites = [_rewrites(german) for _, german in split[:REWRITES]]
            for endings, rows in ((("en", "de"), split), (STYLES, rewrites)):
                for ending, lines in zip(endings, zip(*rows, strict=True), strict=True):
                    write_lines(scratch / f"{name}.{ending}", lines)


def _rewrites(german: str) -> tuple[str, str]:
    """The sentence with its short and with its long expression of time."""
    for short, long in TIMES.values():
        for plain, wordy in ((short, long), (_capitalised(short), _capitalised(long))):
            if wordy in german:
                return german.replace(wordy, plain), german
    short, long = next(pair for pair in TIMES.values() if re.search(rf"\b{pair[0]}\b", german.lower()))
    return german, _capitalised(re.sub(rf"(?i)\b{short}\b", long, german))


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:]


def _pair(rng: random.Random, subject: str, verb: str, owner: str, thing: str, time: str) -> tuple[str, str]:
    who, form = rng.choice(SUBJECTS[subject])
    does, when = VERBS[verb][form], rng.choice(TIMES[time])
    article, noun = THINGS[thing]
    what = rng.choice([f"{owner}s {noun}", f"{article} {noun} von {owner}"])
    german = rng.choice([f"{who} {does} {what} {when}.", f"{when} {does} {who} {what}."])
    return f"{subject} {verb} {owner}'s {thing} {time}.", _capitalised(german)


if __name__ == "__main__":
    write_toy_corpus(Path(sys.argv[1]))
