"""Lists the measures and the sections without importing them, so that the command line starts quickly."""

import ast
import pkgutil
import tokenize
from importlib.util import find_spec
from types import ModuleType

SHARED_MODULE = "base"  # holds what the other modules of its package have in common


def module_names(package: ModuleType) -> list[str]:
    """The names of a package's measures or sections, in alphabetical order."""
    return sorted(x.name for x in pkgutil.iter_modules(package.__path__) if x.name != SHARED_MODULE)


def read_docstring(module: str) -> str:
    """A module's docstring, read from the start of its source file."""
    spec = find_spec(module)
    assert spec and spec.origin
    with tokenize.open(spec.origin) as file:
        tokens = tokenize.generate_tokens(file.readline)
        first = next(token for token in tokens if token.type not in (tokenize.COMMENT, tokenize.NL))
    return ast.literal_eval(first.string) if first.type == tokenize.STRING else ""
