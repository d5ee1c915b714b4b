"""Catalogues: how time and memory grow with their size, and whether a model's placeholders pass msgfmt.

`scale` copies each string in place of translating it, so it measures all but the translator.
`placeholders MODEL FILE` clears a translated PO file, translates it again, and needs gettext on PATH.
"""

import argparse
import io
import re
import resource
import subprocess
import time
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import cast

from babel.messages.pofile import read_po, write_po
from sacrebleu import corpus_chrf

from fairseq_control import Result, Segment, Translator
from fairseq_control.controls.dials import Dials
from fairseq_control.controls.request import RequestParser
from fairseq_control.documents.translation import translate_document

SIZES = (5_000, 50_000)
TEXT = "Your order number {0} has %d items, which we will &send to you soon."
FILES = {  # each as the text around its entries, and an entry
    "app.po": ("{}", '#: app.c:{n}\n#, c-format\nmsgid "{text}"\nmsgstr ""\n\n'),
    "app.xlf": (
        '<xliff version="1.2"><file source-language="en"><body>\n{}</body></file></xliff>',
        '<trans-unit id="{n}"><source><g id="1">é</g> {xml}</source></trans-unit>\n',
    ),
    "en.json": ('{{{}"end": null}}', '"key{n}": {{"label": "{text}"}}, '),
}


class Copier:
    """Stands in for a translator."""

    languages, exact, dials = ("en", "de"), False, Dials("additive", [])
    parser = RequestParser(dials)

    def translate_segments(self, segments: Iterable[Segment], _: object) -> list[Result]:
        return [Result(segment.text) for segment in segments]


def cost(name: str, size: int) -> tuple[float, float]:
    """The CPU seconds for a catalogue, and the megabytes by which it raises the peak memory on Linux."""

    def content(size: int) -> bytes:
        (frame, entry), texts = FILES[name], map(TEXT.format, range(size))
        entries = (entry.format(n=n, text=x, xml=x.replace("&", "&amp;")) for n, x in enumerate(texts))
        return frame.format("".join(entries)).encode()

    translator = cast(Translator, Copier())
    translate_document(translator, content(1), name)  # for the imports
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    data, start = content(size), time.process_time()
    result = translate_document(translator, data, name)
    assert result.summary.startswith(f"{size} strings translated")
    return time.process_time() - start, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024


def scale(_: argparse.Namespace) -> None:
    for name in FILES:
        for size in SIZES:
            with ProcessPoolExecutor(1) as fresh:
                seconds, megabytes = fresh.submit(cost, name, size).result()
            print(f"{name:8} {size:6,} strings: {seconds:5.2f} s, {megabytes:4.0f} MB")


def placeholders(args: argparse.Namespace) -> None:
    data = args.file.read_bytes()
    references, cleared, template = read_po(io.BytesIO(data)), read_po(io.BytesIO(data)), io.BytesIO()
    for message in cleared:
        message.string = ("", "") if message.pluralizable else ""
    write_po(template, cleared)
    result = translate_document(Translator.load(args.model, threads=1), template.getvalue(), args.file.name)
    args.out.write_text(result.text, "utf-8")
    command = ["msgfmt", "--check", "--use-fuzzy", "-o", "-", args.out]
    status = subprocess.run(command, stdout=subprocess.DEVNULL).returncode
    written = [x for x in read_po(io.StringIO(result.text)) if x.id]
    formatted = sum(bool(re.search(r"%[(sd]|\{", str(x.id))) for x in written)
    pairs = [(x.string, references.get(x.id, x.context).string) for x in written if not x.pluralizable]
    outputs, wanted = zip(*(pair for pair in pairs if pair[1]), strict=True)
    print(*result.problems, result.summary, result.failure or "none was withheld", sep="\n")
    print(f"{formatted} of {len(written)} entries have placeholders; msgfmt --check exits with {status}")
    print(corpus_chrf(outputs, [wanted]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    commands.add_parser("scale").set_defaults(run=scale)
    command = commands.add_parser("placeholders")
    command.add_argument("model")
    command.add_argument("file", type=Path)
    command.add_argument("--out", type=Path, default=Path("translated.po"))
    command.set_defaults(run=placeholders)
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
