"""French tu and vous as a user would define them, for the figures on attributes of your own."""

import re


def address(source: str, target: str) -> str | None:
    is_tu = re.search(r"\b(tu|te|toi|ton|ta|tes)\b|\bt['’]", target, re.I)
    is_vous = re.search(r"(?<!rendez-)\b(vous|votre|vos)\b", target, re.I)
    return None if bool(is_tu) == bool(is_vous) else "tu" if is_tu else "vous"
