"""Length compliance, from the IWSLT 2022 task on isometric translation."""

SHORT_SOURCE = 10  # characters
TOLERANCE = 10  # percent


def characters(line: str) -> int:
    return len(line.strip().replace(" ", ""))


def complies(source: str, output: str) -> bool:
    size = characters(source)
    return size <= SHORT_SOURCE or 100 * abs(characters(output) - size) <= TOLERANCE * size
