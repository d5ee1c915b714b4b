"""Reading the word lists that lie beside the rules."""

from importlib.resources import files


def read_wordlists(package: str, name: str) -> dict[str, frozenset[str]]:
    """Read a file of `[section]` lines, each followed by its words. `#` starts a comment."""
    sections: dict[str, set[str]] = {}
    for line in files(package).joinpath(name).read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            words = sections[line.strip("[]")] = set()
        elif found := line.partition("#")[0].split():
            words.update(found)
    return {section: frozenset(words) for section, words in sections.items()}
