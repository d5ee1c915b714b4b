"""Recognising a file's format by its ending or its first lines, so that none is mistaken for plain text."""

import json
import re
from collections.abc import Sequence
from pathlib import Path, PurePath

from data_prep.common.errors import InputError
from data_prep.common.text import TextFile
from fairseq_control.formats import DOCUMENT_FORMATS, SUBTITLE_FORMATS

HEAD_LINES = 100  # how many are examined; the comments at the top of a PO file can be long
ENDINGS = {name: name for name in (*DOCUMENT_FORMATS, "jsonl")}
ENDINGS |= {"ndjson": "jsonl", "webvtt": "vtt", "pot": "po", "xlf": "xliff", "arb": "json"}
UNREAD_ENDINGS = {
    "a message catalogue": "mo sdlxliff tmx resx strings properties",
    "a document": "html htm xhtml doc docx odt rtf pdf pptx epub",
    "structured data": "xml yaml yml toml ini",
    "a table": "csv tsv xls xlsx ods",
    "a subtitle format": "ttml dfxp itt sbv sub smi sami stl scc lrc",
    "an archive": "zip tar bz2 xz 7z",
}
SIGNATURES = {  # patterns for the start of a file, by the name of its format
    "vtt": r"\s*WEBVTT\b",
    "ass": r"\s*(?i:\[Script Info\])",
    "srt": r"\s*(?:\d+\s+)?\d+:[\d:,.]+ *--> *\d",
    "jsonl": r'\s*\{ *"(?:text|id)" *:',
    "json": r'\s*(?:\[\s*)?(?:\{\s*"[^"\n]*"\s*:|\[\s*"[^"\n]*",\s*")',
    "po": r'(?:(?:#.*|msgctxt .*|\r)?\n)*msgid "',
    "xliff": r"\s*(?:<[?!][^<>]*>\s*)*<(?:\w+:)?xliff[\s>]",
}
KINDS = {"jsonl": "JSON lines", "json": "a JSON document", "po": "a PO catalogue", "xliff": "XLIFF"}
UNREAD_SIGNATURES = {
    "HTML or XML": r"\s*<(?i:\?xml|!doctype|(?:html|tt|tmx|resources|sami)[\s>])",
    "a PDF or RTF document": r"%PDF-|\{\\rtf",
    "SubViewer or MicroDVD subtitles": r"\s*(?:\d+:\d\d:\d\d\.\d+,\d+:\d|\{\d+\}\{\d+\})",
}
ADVICE = (
    "which translate does not read; extract its text, or give --format text to translate each line as it is"
)
NOT_JSON_LINES = (
    "is a JSON document; give --format json to translate it as a catalogue. "
    'JSON lines have an object such as {"text": "Hello"} on each line'
)


def format_of(file: Path, encoding: str) -> str | None:
    """The format that a file's ending names, if any. Raise InputError if it is one that we do not read."""
    ending = ending_of(file)
    for kind, endings in UNREAD_ENDINGS.items():
        if ending in endings.split():
            raise InputError(f"{file}: .{ending} is {kind}, {ADVICE}")
    if ending == "json" and file.is_file() and _starts_as_json_lines(TextFile(file, encoding)):
        return "jsonl"
    return ENDINGS.get(ending)


def ending_of(file: PurePath) -> str:
    return PurePath(file.name.lower().removesuffix(".gz")).suffix[1:]


def format_in(text: str) -> str | None:
    """The format that the start of a text shows, if it is one that we read."""
    return next((name for name, pattern in SIGNATURES.items() if re.match(pattern, text)), None)


def check_is_text(head: Sequence[str], name: str) -> None:
    """Refuse a file whose first lines show that it is not plain text."""
    text = "\n".join(line.strip()[:200] for line in head)
    for format, pattern in (SIGNATURES | UNREAD_SIGNATURES).items():
        if match := re.match(pattern, text):
            number = match[0].count("\n") + 1
            kind = "subtitles" if format in SUBTITLE_FORMATS else KINDS.get(format)
            found = (
                f"{kind}; give --format {format}, or text" if format in SIGNATURES else f"{format}, {ADVICE}"
            )
            raise InputError(f"{name}, line {number}: this looks like {found}")


def check_is_json_lines(head: Sequence[str], name: str) -> None:
    """Refuse an indented JSON document, of which every line would fail."""
    if re.match(r'\s*[\[{] *\n[ \t]+["{]', "\n".join(line[:200] for line in head)):
        raise InputError(f"{name} {NOT_JSON_LINES}")


def _starts_as_json_lines(file: TextFile) -> bool:
    """Whether a file is empty, or its first line is an object with a text."""
    first = next((line for line in file.lines() if str(line).strip()), None)
    if not isinstance(first, str):
        return first is None
    try:
        fields = json.loads(first)
    except (ValueError, RecursionError):
        return False
    return isinstance(fields, dict) and isinstance(fields.get("text"), str)
