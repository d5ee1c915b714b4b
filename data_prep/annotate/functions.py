"""Users' own annotators: functions from a source and its translation to a label, a number or None.

Only an import path that the user gives, or an installed entry point, is loaded. No stored file names one.
The file of a learned annotator stands wherever a function can.
"""

import pkgutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from data_prep.common.errors import InputError
from data_prep.common.text import Pair

if TYPE_CHECKING:
    from data_prep.politeness import Rules

ENTRY_POINTS = "fairseq_control.attributes"

Function = Callable[[str, str], Any]


def load_functions(arguments: Iterable[str]) -> dict[str, Function]:
    """Load the annotators, each given as `NAME=MODULE:FUNCTION`, `NAME=FILE` or an entry point's `NAME`."""
    functions = {}
    for argument in arguments:
        name, _, path = map(str.strip, argument.partition("="))
        if name.lower() in functions:
            raise InputError(f"--annotator: {name} is given twice")
        if not (function := _loaded(path) if path else installed(name.lower())):
            raise InputError(
                f"--annotator: no package has an entry point {name!r} in the group {ENTRY_POINTS}; "
                "write NAME=MODULE:FUNCTION, or politeness=FILE for a learned annotator"
            )
        functions[name.lower()] = function
    return functions


def politeness_rules(functions: Mapping[str, Function], otherwise: "Rules") -> "Rules":
    """The learned annotator that was given for politeness, as rules, or else `otherwise`."""
    if not (given := functions.get("politeness")):
        return otherwise
    from data_prep.politeness.learned.annotator import LearnedAnnotator  # translating must start fast

    return given.stored() if isinstance(given, LearnedAnnotator) else otherwise


def installed(name: str) -> Function | None:
    from importlib.metadata import entry_points  # slow to import

    found = (point for point in entry_points(group=ENTRY_POINTS) if point.name.lower() == name)
    return next((_imported(point.value) for point in found), None)


def applied(name: str, function: Function, pairs: Iterable[Pair]) -> Iterator[Any]:
    for source, target in pairs:
        try:
            yield function(source, target)
        except Exception as error:
            raise InputError(f"the annotator of {name} failed on {target[:200]!r}: {error!r}") from error


def _loaded(path: str) -> Function:
    if path.lower().endswith(".json") or (Path(path).is_file() and not path.endswith(".py")):
        from data_prep.politeness.learned.annotator import LearnedAnnotator

        return LearnedAnnotator.load(Path(path).expanduser())
    return _imported(path)


def _imported(path: str) -> Function:
    sys.path.append("")  # a command, unlike python itself, does not look in the current folder
    try:
        function = pkgutil.resolve_name(path.replace(".py:", ":"))
    except Exception as error:
        raise InputError(f"cannot import the annotator {path} as MODULE:FUNCTION: {error!r}") from error
    finally:
        sys.path.remove("")
    if not callable(function):
        raise InputError(f"the annotator {path} is no function; write MODULE:FUNCTION")
    return function
