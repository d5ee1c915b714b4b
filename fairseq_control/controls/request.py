"""Parsing and checking requests, such as `length=0.9,politeness=polite`, for every interface."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from data_prep.annotate.labels import LARGEST
from data_prep.common.attribute import NEUTRAL, ORACLE, RATIOS, Attribute
from data_prep.common.errors import InputError
from data_prep.common.text import read_lines
from fairseq_control.controls.dials import RELATIVE_RANGE, Dials

RANGE_MARGIN = 1.3  # the factor by which a request may go past the training range
MAX_STRENGTH = 3.0
LIFT_HINT = "--allow-out-of-range lifts the limit"
DECIMAL_COMMA = re.compile(r"(?<![\w.])(\d+),(\d+)(?![\w=])")
OTHERS = ""  # in place of a name: all the attributes that a request does not name


@dataclass(frozen=True)
class DialValue:
    """What is asked of one attribute."""

    value: float | str  # a number, ORACLE, or NEUTRAL for the value of the neutral translation
    factor: float = 1.0  # multiplies a number; for a level it is the strength
    bucket_shift: int = 0  # for a tag model: how many buckets above or below the value's own
    is_percent: bool = False  # with NEUTRAL: `factor` is the share of that translation's characters to aim at


# An attribute that is left out is neutral.
Request = dict[str, DialValue]
# What a Python keyword or a JSON field may give an attribute. None is neutral.
Value = str | float | None


@dataclass(frozen=True)
class RequestParser:
    """Reads requests, and refuses those that the model's dials cannot obey."""

    dials: Dials
    allow_out_of_range: bool = False

    def parse(
        self, text: str = "", default: Request | None = None, values: Iterable[tuple[str, Value]] = ()
    ) -> Request:
        """Read `NAME=VALUE[:FACTOR],…`, and `values`, which are pairs of a name and a value.

        A bare `oracle` or `neutral` covers the attributes that are not named. Styles then stay neutral,
        because no annotator measures them. An attribute that is not covered is as in `default`.
        """
        wanted: dict[str, str] = {}
        for name, value in [*_written_items(text), *(_named_item(*pair) for pair in values)]:
            if name != OTHERS and name not in self.dials.names:
                known = ", ".join(self.dials.names) or "none"
                raise InputError(f"unknown attribute {name!r}; this model has: {known}")
            if name in wanted:
                raise InputError(f"{name or 'oracle or neutral'} is given twice")
            wanted[name] = value
        if wanted.get(OTHERS) == ORACLE and all(attribute.is_style for attribute in self.dials.attributes):
            raise InputError("oracle would do nothing: this model has no attributes that a reference shows")

        request = {}
        for attribute in self.dials.attributes:
            if default and attribute.name in default and not wanted.keys() & {attribute.name, OTHERS}:
                request[attribute.name] = default[attribute.name]
                continue
            value = wanted.get(attribute.name, NEUTRAL if attribute.is_style else wanted.get(OTHERS, NEUTRAL))
            if value != NEUTRAL:
                request[attribute.name] = self._dial_value(attribute, value)
            needs_neutral = value == NEUTRAL or request[attribute.name].value == NEUTRAL
            if needs_neutral and not (self.dials.has_neutral or attribute.is_style):
                raise InputError(
                    f"plain tags have no neutral mode: give {attribute.name} a value, or use oracle"
                )
        if sum(x.is_percent for x in request.values()) > 1:
            raise InputError("give a percentage to length or to characters, not to both")
        return request

    def parse_file(self, path: Path) -> Iterator[Request]:
        """One request for each line. A blank line is neutral."""
        for number, line in enumerate(read_lines(path), start=1):
            try:
                yield self.parse(line)
            except InputError as error:
                raise InputError(f"{path}, line {number}: {error}") from error

    def describe(self) -> dict[str, dict[str, Any]]:
        """What can be asked of each attribute. Levels come with their counts of training sentences."""
        return {attribute.name: self._described(attribute) for attribute in self.dials.attributes}

    def _described(self, attribute: Attribute) -> dict[str, Any]:
        found: dict[str, Any] = {}
        if attribute.levels:
            found["levels"] = {level: count for level, count in attribute.level_counts.items() if count}
        if attribute.name == "length" and self.dials.relative_length:
            found["shares"] = RELATIVE_RANGE
        if attribute.name in self.dials.defaults:
            found["default"] = self.dials.defaults[attribute.name]
        if not self.dials.is_discrete(attribute):
            found |= {"median": attribute.median, "trained": (attribute.low, attribute.high)}
            found["accepted"] = accepted(attribute)
        elif not self.dials.uses_tags:
            found["strength"] = (0, MAX_STRENGTH)
        return found

    def _dial_value(self, attribute: Attribute, text: str) -> DialValue:
        asked = f"{attribute.name}={text}"
        if text.endswith("%") and text not in attribute.levels:
            return self._percentage(attribute, text, asked)
        if shift := re.fullmatch(r"oracle\s*([+-]\d{1,3})", text):
            if not self.dials.uses_tags or attribute.levels:
                raise InputError(f"{asked}: only a tag model's numeric attributes have buckets to shift")
            return DialValue(ORACLE, bucket_shift=int(shift[1]))

        word, colon, factor_text = (part.strip() for part in text.partition(":"))
        factor = _number(factor_text, asked, "a number after the colon") if colon else 1.0
        if colon and attribute.levels and self.dials.uses_tags:
            raise InputError(f"{asked}: a tag has no strength")
        if colon and attribute.name in self.dials.continuous:
            raise InputError(
                f"{asked}: this model has one {attribute.name} vector; give its weight, not a factor"
            )
        if word == NEUTRAL and attribute.name != "length":
            raise InputError(f"{asked}: only length can be relative to the neutral translation")

        wanted = DialValue(word if word in (ORACLE, NEUTRAL) else self._value(attribute, word, asked), factor)
        self._check_range(attribute, wanted, asked)
        return wanted

    def _percentage(self, attribute: Attribute, text: str, asked: str) -> DialValue:
        if attribute.name not in RATIOS or attribute.is_own:
            raise InputError(f"{asked}: only length and characters take a percentage")
        share = _number(text.removesuffix("%"), asked, "a number before the percent sign") / 100
        if not share:
            raise InputError(f"{asked}: a length must be above 0")
        low, high = (round(limit / attribute.median, 2) for limit in accepted(attribute))
        if attribute.name == "length" and self.dials.relative_length:
            low, high = RELATIVE_RANGE
        if not (low <= share <= high or self.allow_out_of_range):
            raise InputError(
                f"{asked} is far outside the training range (accepted: {low:.0%} to {high:.0%}); {LIFT_HINT}"
            )
        return DialValue(NEUTRAL, share, is_percent=True)

    def _value(self, attribute: Attribute, word: str, asked: str) -> float:
        if word in attribute.levels:
            if not attribute.level_counts[word]:
                raise InputError(f"{asked}: no training sentence had this level")
            return attribute.levels[word]
        choices = ", ".join([*attribute.levels, ORACLE, NEUTRAL])
        if self.dials.is_discrete(attribute):
            raise InputError(f"{asked}: unknown level {word!r}; choose from {choices}")
        limits = (-LARGEST, LARGEST) if attribute.is_own else (0, 1000)
        return _number(word, asked, f"a number or one of {choices}", *limits)

    def _check_range(self, attribute: Attribute, wanted: DialValue, asked: str) -> None:
        typical = attribute.median if isinstance(wanted.value, str) else wanted.value
        value = typical * wanted.factor
        if attribute.name in RATIOS and not value:
            raise InputError(f"{asked}: a length must be above 0")
        if self.allow_out_of_range:
            return
        if self.dials.is_discrete(attribute):
            if wanted.factor > MAX_STRENGTH:
                raise InputError(
                    f"{asked}: trained at strength 1, the model accepts 0 to {MAX_STRENGTH:g}; " + LIFT_HINT
                )
            return
        (low, high), shown = accepted(attribute), attribute.shown
        if not low <= value <= high:
            could_be_percent = attribute.name in RATIOS and not attribute.is_own and value >= 10
            hint = f"did you mean {value:g}%?" if could_be_percent else LIFT_HINT
            raise InputError(
                f"{asked} is far outside the training range, {shown(attribute.low)} to "
                f"{shown(attribute.high)} (accepted: {shown(low)} to {shown(high)}); {hint}"
            )


def _written_items(text: str) -> Iterator[tuple[str, str]]:
    """The names and values in a request as the command line takes it."""
    if not isinstance(text, str):
        raise InputError(f"attr_weights is a string such as 'length=0.9', not {text!r}")
    _refuse_decimal_comma(text)
    for item in filter(None, map(_normalised, text.split(","))):
        name, equals, value = (part.strip() for part in item.partition("="))
        if item in (ORACLE, NEUTRAL):
            yield OTHERS, item
        elif equals and name and value:
            yield name, value
        else:
            raise InputError(f"cannot read {item!r}: write NAME=VALUE[:FACTOR], oracle or neutral")


def _named_item(name: str, value: Value) -> tuple[str, str]:
    """The name and value of a Python keyword or a JSON field, in the form of `_written_items`."""
    if not (isinstance(name, str) and name.strip()):
        raise InputError(f"{name!r} is not the name of an attribute")
    if not (value is None or isinstance(value, str | Real | np.generic)):
        raise InputError(f"{name} takes a number or a string, not {value!r}")
    written = NEUTRAL if value is None else str(value)
    _refuse_decimal_comma(f"{name}={written}")
    return _normalised(name), _normalised(written)


def _normalised(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower().strip()


def _refuse_decimal_comma(text: str) -> None:
    if comma := DECIMAL_COMMA.search(text):
        raise InputError(f"{text}: write a decimal point, as in {comma[1]}.{comma[2]}")


def accepted(attribute: Attribute) -> tuple[float, float]:
    """The lowest and highest value that a request may give a numeric attribute."""
    if attribute.is_own:  # its scale may have any origin
        margin = (RANGE_MARGIN - 1) * (attribute.high - attribute.low)
        return attribute.low - margin, attribute.high + margin
    return attribute.low / RANGE_MARGIN if attribute.name in RATIOS else 0, attribute.high * RANGE_MARGIN


def needs_references(request: Request) -> list[str]:
    """The attributes whose value is to be measured on a reference."""
    return [name for name, wanted in request.items() if wanted.value == ORACLE]


def _number(text: str, asked: str, expected: str, low: float = 0, high: float = 1000) -> float:
    """Read a number. The default `high` is above any useful value, and safe to compute with in float16."""
    try:
        number = float(text)
    except ValueError as error:
        raise InputError(f"{asked}: expected {expected}") from error
    if not low <= number <= high:
        raise InputError(f"{asked}: a number must be from {low:g} to {high:g}, and not NaN")
    return number
