"""Translating each branch of an ICU message within its sentence.

The text around a choice is copied into its branches, which gives every wording that a reader may see. Each
wording is translated as a segment. What the translations have in common then moves out of the choice again.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from os.path import commonprefix
from typing import NamedTuple

from data_prep.common.errors import InputError
from fairseq_control.translate.budget import Budget
from fairseq_control.translate.icu.syntax import Choice, Count, Part, Verbatim, has_choice, parse, write
from fairseq_control.translate.protection.marks import TAG
from fairseq_control.translate.segment import Result, Segment

MAX_WORDINGS = 200
MAX_CHOICES = 50  # in one wording
MAX_CHARACTERS = 20_000
# The number that the model sees in each plural category, so that it inflects the words around it.
SAMPLES = {"zero": 0, "one": 1, "two": 2, "few": 3}
OTHER_SAMPLE = 25
ANGULAR_PLURAL = "VAR_PLURAL"  # Angular names each plural so, and shows its number by another argument
LEFT_UNTRANSLATED = "the ICU message is left untranslated"


class Wording(NamedTuple):
    """A message with one branch chosen in each of its choices."""

    text: str
    arguments: Mapping[str, Verbatim | Count]  # by the placeholder that stands for each in the text

    def parts(self, translation: str) -> list[Part]:
        """A translation of the text, as words, single other characters, tags and arguments."""
        pattern = "|".join([*map(re.escape, self.arguments), TAG, r"\w[\w'’-]*|(?s:.)"])
        tokens = re.findall(pattern, translation)
        return [self.arguments.get(x) or (Verbatim(x) if x[0] == "<" and x[1:] else x) for x in tokens]

    def with_names(self) -> str:
        """The text with each argument's own spelling, and a # as the name of its argument."""
        spellings = (
            x if isinstance(x, str) else f"{{{x.name}}}" if isinstance(x, Count) else write([x])
            for x in self.parts(self.text)
        )
        return "".join(spellings).replace(", number}", "}")


class Fork(NamedTuple):
    """A choice whose branches each hold the whole message."""

    choice: Choice
    branches: Sequence["Fork | Wording"]
    is_whole: bool  # nothing stood outside the choice, as some libraries require


def by_branch(
    segments: Iterable[Segment], translate: Callable[[list[Segment]], list[Result]]
) -> list[Result]:
    """The results of `translate`, which gets the wordings of each ICU message in place of the message."""
    trees = [(segment, _tree_or_problem(segment.text)) for segment in segments]
    groups = [_segments(segment, tree) for segment, tree in trees]
    results = iter(translate([segment for group in groups for segment in group]))
    found = []
    for (segment, tree), group in zip(trees, groups, strict=True):
        try:
            if isinstance(tree, InputError):
                raise tree
            found.append(_joined(tree, list(islice(results, len(group)))) if tree else next(results))
        except InputError as error:
            problem = f"{LEFT_UNTRANSLATED}: {error}"
            found.append(Result(segment.text, problems=(problem,), id=segment.id))
    return found


def wordings(text: str) -> list[str]:
    """Each text that an ICU message can show, with its arguments as {name}. Any other text is its own."""
    tree = _tree_or_problem(text)
    if isinstance(tree, InputError):
        raise tree
    return [wording.with_names() for wording in _wordings(tree)] if tree else [text]


def _tree_or_problem(text: str) -> Fork | InputError | None:
    """The wordings of an ICU message, or why they cannot be listed. Any other text gives None."""
    if not has_choice(text):
        return None
    try:
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"it has more than {MAX_CHARACTERS:,} characters")
        tree = _expanded(parse(text), [], iter(range(MAX_WORDINGS)))
    except InputError as error:
        return error
    return tree if isinstance(tree, Fork) else None


def _expanded(
    parts: list[Part], chosen: list[tuple[Choice, str]], allowance: Iterator[int]
) -> Fork | Wording:
    """Fork at each choice in turn. `chosen` has the keys taken so far. Each wording uses up `allowance`."""
    index, choice = next(((i, x) for i, x in enumerate(parts) if isinstance(x, Choice)), (0, None))
    if len(chosen) > MAX_CHOICES or (not choice and next(allowance, None) is None):
        raise InputError(f"it has more than {MAX_WORDINGS} wordings or {MAX_CHOICES} choices; split it")
    if not choice:
        return _wording(parts, chosen)
    # A second choice on the same value, as in "{n, …is|are} {n, …file|files}", follows the first.
    decided = next((key for other, key in chosen if _question(other) == _question(choice)), None)
    branches = [
        _expanded([*parts[:index], *x.parts, *parts[index + 1 :]], [*chosen, (choice, x.key)], allowance)
        for x in choice.branches
        if decided in (None, x.key)
    ]
    return branches[0] if decided else Fork(choice, branches, len(parts) == 1)


def _question(choice: Choice) -> object:
    return choice.name, choice.kind, choice.offset, {branch.key for branch in choice.branches}


def _wording(parts: Sequence[Part], chosen: Sequence[tuple[Choice, str]]) -> Wording:
    keys = {choice.name: key for choice, key in chosen if choice.kind != "select"}
    placeholders: dict[Verbatim | Count, str] = {}
    arguments = dict.fromkeys(x for x in parts if isinstance(x, Verbatim | Count))
    for part in arguments:
        other = OTHER_SAMPLE + len(placeholders)  # numbers that differ can be told apart after reordering
        if isinstance(part, Count):
            label = f"#{_sample(keys[part.name], part.offset, other)}"
        elif (name := re.split("[,}]", part.text[1:])[0].strip()) in keys:
            label = f"#{_sample(keys[name], 0, other)}"
        elif len(arguments) == 1 and keys.get(ANGULAR_PLURAL, "=")[0] != "=":
            label = f"#{_sample(keys[ANGULAR_PLURAL], 0, other)}"
        else:
            label = re.sub(r"\W", "", name, flags=re.ASCII) or "_"
        while f"{{{label}}}" in placeholders.values():
            label += "_"
        placeholders[part] = f"{{{label}}}"
    text = "".join(placeholders[x] if isinstance(x, Verbatim | Count) else str(x) for x in parts)
    return Wording(text, {placeholder: part for part, placeholder in placeholders.items()})


def _sample(key: str, offset: int, other: int) -> int:
    return max(0, int(float(key[1:])) - offset) if key[0] == "=" else SAMPLES.get(key, other)


def _wordings(tree: Fork | Wording) -> list[Wording]:
    return [tree] if isinstance(tree, Wording) else [x for branch in tree.branches for x in _wordings(branch)]


def _segments(segment: Segment, tree: Fork | InputError | None) -> list[Segment]:
    """What is translated for a segment. The budget of an ICU message holds for each of its wordings."""
    if not isinstance(tree, Fork):
        return [] if tree else [segment]
    references = _tree_or_problem(segment.reference or "")
    texts = [x.text for x in _wordings(references)] if isinstance(references, Fork) else [segment.reference]
    is_isometric = segment.budget and segment.budget == Budget.isometric(segment.text)
    return [
        replace(
            segment,
            text=wording.text,
            budget=Budget.isometric(wording.text) if is_isometric else segment.budget,
            reference=texts[min(index, len(texts) - 1)],
        )
        for index, wording in enumerate(_wordings(tree))
    ]


def _joined(tree: Fork, results: Sequence[Result]) -> Result:
    """One result for a message, from those of its wordings."""
    if failed := next((x for x in results if x.error), None):
        return failed

    def message(texts: Iterable[str]) -> str:
        return write(_folded(tree, iter(texts)))

    alternatives = []
    for rank in range(1, max(len(x.nbest) for x in results)):
        own = [x.nbest[min(rank, len(x.alternatives))] for x in results]
        problem = "; ".join(dict.fromkeys(x.problem for x in own if x.problem)) or None
        score = sum(x.score for x in own) / len(own)
        alternatives.append(own[0]._replace(text=message(x.text for x in own), score=score, problem=problem))
    return replace(
        results[0],
        text=message(x.text for x in results),
        score=sum(x.score for x in results) / len(results),
        problems=tuple(dict.fromkeys(problem for x in results for problem in x.problems)),
        alternatives=tuple(alternatives),
        free=message(x.free or x.text for x in results) if any(x.free for x in results) else None,
    )


def _folded(tree: Fork | Wording, translations: Iterator[str]) -> list[Part]:
    """The message for the translations of a tree's wordings, with their common ends outside its choices."""
    if isinstance(tree, Wording):
        return tree.parts(next(translations))
    branches = [_folded(branch, translations) for branch in tree.branches]
    before: list[Part] = []
    after: list[Part] = []
    if not tree.is_whole:
        before = _shared_start(branches, tree.choice)
        after = _shared_start([x[len(before) :][::-1] for x in branches], tree.choice)[::-1]
    own = [
        branch._replace(parts=parts[len(before) : len(parts) - len(after)])
        for branch, parts in zip(tree.choice.branches, branches, strict=True)
    ]
    return [*before, tree.choice._replace(branches=own), *after]


def _shared_start(branches: Sequence[list[Part]], choice: Choice) -> list[Part]:
    """The parts that begin every branch and may leave the choice: not its count, nor half a pair of tags."""
    size = len(commonprefix([list(map(repr, parts)) for parts in branches]))
    end = open_tags = 0
    for index, part in enumerate(branches[0][:size]):
        if isinstance(part, Choice) or (isinstance(part, Count) and part.name == choice.name):
            break
        if isinstance(part, Verbatim) and part.text.startswith("'#"):  # only a plural reads this as quoted
            break
        if isinstance(part, Verbatim) and re.fullmatch("<.*[^/]>", part.text):
            open_tags += -1 if part.text[1] == "/" else 1
        end = end if open_tags else index + 1
    return branches[0][:end]
