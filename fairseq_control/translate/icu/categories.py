"""Giving the plural arguments of an ICU message the branches of another language."""

from collections.abc import Mapping, Sequence

from fairseq_control.translate.icu.syntax import Choice, Count, Part, Verbatim, parse, write

Categories = Mapping[str, Sequence[int]]  # a language's plural categories, each with some of its numbers


def with_categories(text: str, cardinal: Categories, ordinal: Categories) -> str:
    """The message with a copy of `other` for each category that it lacks. Bad syntax raises InputError.

    A category without numbers, such as French `many` for millions, is left to `other`.
    """

    def completed(part: Part) -> Part:
        if not isinstance(part, Choice):
            return part
        branches = [x._replace(parts=list(map(completed, x.parts))) for x in part.branches]
        keys = [branch.key for branch in branches]
        if part.kind == "select" or "other" not in keys:
            return part._replace(branches=branches)
        wanted, place = cardinal if part.kind == "plural" else ordinal, keys.index("other")
        other = branches[place]
        if "one" in keys and len(wanted.get("one", ())) > 2:
            # This branch is also for 21 and 31, as in Russian, so "one file" will not do.
            one = branches[keys.index("one")]
            if _shows_number(other.parts, part) and not _shows_number(one.parts, part):
                branches[keys.index("one")] = one._replace(parts=other.parts)
        exact = {key for key in keys if not part.offset}  # such as =1
        branches[place:place] = [
            other._replace(key=key, spaced_key=other.spaced_key.replace("other", key))
            for key, numbers in wanted.items()
            if key not in keys and not exact.issuperset(f"={n}" for n in numbers)
        ]
        return part._replace(branches=branches)

    return write(list(map(completed, parse(text))))


def _shows_number(parts: Sequence[Part], choice: Choice) -> bool:
    return any(isinstance(x, Count) or x == Verbatim(f"{{{choice.name}}}") for x in parts)
