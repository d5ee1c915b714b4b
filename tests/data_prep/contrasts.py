"""Model-written contrastive lines in Czech, which has no annotator, and a runner of `learn-annotator`."""

from itertools import product

from helpers import control, write

VERBS = ["hledá", "potřebuje", "kupuje", "prodává", "fotí", "vidí", "čistí", "nosí", "platí", "opravuje"]
THINGS = ["nové auto", "staré kolo", "ten stan", "malou loď"]
POLITE = [f"Dnes {verb}te {thing}." for verb, thing in product(VERBS, THINGS)]
INFORMAL = [f"Dnes {verb}š {thing}." for verb, thing in product(VERBS, THINGS)]
NEITHER = [f"Dnes {verb} {thing}." for verb, thing in product(VERBS, THINGS[:1])]
UNSEEN = {"polite": "Dnes myjete okno.", "informal": "Dnes myješ okno.", "unknown": "Dnes myje okno."}


def learn_annotator(folder, *flags, polite=POLITE + NEITHER, informal=INFORMAL + NEITHER):
    sides = f"polite={write(folder / 'polite', polite)}", f"informal={write(folder / 'informal', informal)}"
    control("learn-annotator", *sides, "--out", folder / "learned.json", *flags)
    return folder / "learned.json"
