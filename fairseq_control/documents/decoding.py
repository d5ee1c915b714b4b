"""Turning the bytes of a whole file into text."""

import re

from data_prep.common.errors import InputError
from data_prep.common.text import BYTE_ORDER_MARKS

ADVICE = "save the file as UTF-8, or give its --encoding"
DECLARATIONS = {  # how a format names its own encoding; a PO template still has the word CHARSET
    "po": rb'(?m)^"Content-Type:[^"\r\n]*charset=(?!CHARSET)([\w.:-]+)',
    "xliff": rb"""\A<\?xml[^>]*encoding\s*=\s*["'](?!(?i:utf-16))([\w.:-]+)""",
}


def decoded(data: bytes, name: str, encoding: str | None = None, format: str | None = None) -> str:
    """The text, with its byte-order mark. The mark decides, then `encoding`, then what the file declares."""
    marked = next((x for mark, x in BYTE_ORDER_MARKS.items() if data.startswith(mark)), None)
    declared = re.search(DECLARATIONS[format], data) if format in DECLARATIONS else None
    encoding = marked or encoding or (declared[1].decode() if declared else "UTF-8")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise InputError(f"{name}, line {line}: not valid {encoding}; {ADVICE}") from error
    except (LookupError, UnicodeError) as error:
        raise InputError(f"{name}: unknown encoding {encoding}; {ADVICE}") from error
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{name}, line {line}: holds a NUL byte, as binary files and UTF-16 do; {ADVICE}")
    return text
