"""Telling a speaker's name before a colon from words that belong to the text."""

import re
from collections import Counter
from collections.abc import Iterable

LABEL = re.compile(r"(?P<name>[^\W\d_][\w .'#-]{1,24}?)(?: ?[(\[][^()\[\]]*[)\]])?:(?:\s+|\Z)")
# Words that head a sign or a caption. They look just like a name, but have to be translated.
HEADING = re.compile(
    r"(?:WARNING|CAUTION|DANGER|ATTENTION|ALERT|ALARM|NOTICE|NOTE|IMPORTANT|URGENT|ERROR|STATUS|UPDATE|BREAKING"
    r"|NEWS|WANTED|MISSING|REMINDER|REMEMBER|TIP|HINT|EXAMPLE|QUESTION|ANSWER|SUBJECT|FROM|TO|DATE|TIME|LOCATION"
    r"|SOURCE|RESULT|STEP|RULE|CHAPTER|PART|EPISODE|LESSON|DAY|NEXT|PREVIOUSLY)\b"
)


class Names:
    """Decides which labels in a file are speakers' names. It is made from the lines that the viewer sees."""

    def __init__(self, lines: Iterable[str]) -> None:
        labels = (LABEL.match(line.lstrip("-–—‐> ")) for line in lines)
        self._counts = Counter(label["name"] for label in labels if label)

    def is_name(self, label: str, rest: str, has_dash: bool) -> bool:
        """A name is in capitals. If the rest is too, it must follow a dash, or occur again in the file."""
        if not label.isupper() or HEADING.match(label):
            return False
        return not rest.isupper() or has_dash or self._counts[label] > 1
