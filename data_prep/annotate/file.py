"""The command `annotate`: the value of one attribute for each line of a file."""

import math
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path

from data_prep import politeness
from data_prep.annotate.annotator import CHUNK_LINES, Annotator
from data_prep.annotate.functions import Function, applied, installed, politeness_rules
from data_prep.annotate.labels import Label, as_label
from data_prep.annotate.length import character_ratios
from data_prep.common.attribute import BUILT_IN
from data_prep.common.errors import InputError
from data_prep.common.text import Pair, chunked, read_lines, read_pairs


def annotate_file(
    name: str,
    file: Path | None,
    source: Path | None,
    lang: str | None,
    rules: str,
    folder: Path | None,
    functions: Mapping[str, Function],
) -> Iterator[str]:
    """One value for each line of `file`, as text."""
    pairs = read_pairs(source, file) if source else (("", line) for line in read_lines(file))
    if name == "politeness":
        yield from politeness_labels(pairs, lang, rules, functions, folder)
    elif function := functions.get(name) or (None if name in BUILT_IN else installed(name)):
        yield from map(_text, map(as_label, applied(name, function, pairs)))
    elif name not in BUILT_IN:
        raise InputError(
            f"unknown attribute {name!r}; choose from {', '.join(BUILT_IN)}, or give --annotator"
        )
    elif source is None or (folder is None and name != "characters"):
        raise InputError(f"{name} needs --source" + " and --data" * (name != "characters"))
    else:
        measure = partial(Annotator.of(folder).values, name) if folder else character_ratios
        for chunk in chunked(pairs, CHUNK_LINES):
            yield from map(_text, measure(chunk))


def politeness_labels(
    pairs: Iterable[Pair],
    lang: str | None,
    rule_set: str,
    functions: Mapping[str, Function],
    folder: Path | None = None,
) -> Iterator[str]:
    """Each pair's level: by the user's annotator, else the named rules, the folder's or the language's."""
    rules = politeness_rules(functions, rule_set)
    if "politeness" in functions and rule_set != politeness.DEFAULT:
        raise InputError("--annotator politeness=… replaces --politeness-rules; give only one of them")
    if "politeness" in functions and isinstance(rules, str):
        yield from map(_text, map(as_label, applied("politeness", functions["politeness"], pairs)))
        return
    if folder:
        stored = Annotator.of(folder)
        lang, rules = lang or stored.target_lang, stored.rules if rules == politeness.DEFAULT else rules
    if lang is None and isinstance(rules, str):
        raise InputError(
            f"politeness needs --lang (one of {', '.join(politeness.languages())}), --data or --annotator"
        )
    politeness.check(lang or "", rules)
    for chunk in chunked(pairs, CHUNK_LINES):
        sources, targets = zip(*chunk, strict=True)
        yield from politeness.label(lang or "", targets, sources, rules=rules)


def _text(value: Label) -> str:
    return value if isinstance(value, str) else "" if math.isnan(value) else f"{value:.6g}"
