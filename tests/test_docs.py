"""The manual's quick examples run and print what they say, and its links lead somewhere.

In an example fenced as `tested`, a comment `# → text` says that the example's output contains that text.
The output is standard output and standard error together, so a Python example has to print.
"""

import re
import sys

import pytest
from helpers import ROOT, read, run, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(sh|python) tested\n(.*?)^```", re.S | re.M)
EXPECTED = re.compile(r"# → (.*\S)")


@pytest.fixture
def desk(toy_corpus, toy_data, toy_checkpoint, toy_model, plain_checkpoint, tmp_path):
    """A folder with the files that the examples name."""
    links = {"corpus": toy_corpus, "data": toy_data, "model": toy_model}
    for name, target in (links | {"checkpoint.pt": toy_checkpoint, "plain.pt": plain_checkpoint}).items():
        (tmp_path / name).symlink_to(target)
    english, german = (read(toy_corpus / f"test.{lang}")[:5] for lang in ("en", "de"))
    for name, lines in [("text.en", english), ("test.en", english), ("output.de", german)]:
        write(tmp_path / name, lines)
    write(tmp_path / "names.txt", ["Tom"])
    write(tmp_path / "requests.txt", ["length=1"] * 5)
    cue = "{}\n00:00:0{}.000 --> 00:00:0{}.000\n{}\n"
    write(tmp_path / "film.vtt", ["WEBVTT\n", cue.format(120, 1, 4, f"<v Judge>{english[0]}")])
    write(tmp_path / "film.srt", [cue.format(12, 1, 4, english[0]).replace(".000", ",000")])
    return tmp_path


@pytest.mark.parametrize(
    "page", [x for x in PAGES if EXAMPLE.search(x.read_text("utf-8"))], ids=lambda x: x.name
)
def test_examples_run(page, desk):
    if page.name == "subtitles.md":
        pytest.importorskip("pysubs2")
    for language, code in EXAMPLE.findall(page.read_text("utf-8")):
        check_example(language, code, desk)


def check_example(language, code, folder):
    interpreter = ["bash", "-euo", "pipefail"] if language == "sh" else [sys.executable]
    result = run(*interpreter, "-c", code, cwd=folder)
    assert result.returncode == 0, f"{code}\n{result.stderr}"
    output = result.stdout + result.stderr
    for text in EXPECTED.findall(code):
        assert text in output, f"{code}\ndid not print {text!r}, but:\n{output}"


@pytest.mark.parametrize(("language", "code"), [("sh", "echo $((6 * 7))"), ("python", "print(6 * 7)")])
def test_an_example_must_print_what_it_says(language, code, tmp_path):
    check_example(language, f"{code}  # → 42\n", tmp_path)
    with pytest.raises(AssertionError, match="did not print '43'"):
        check_example(language, f"{code}  # → 42\n# → 43\n", tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda x: x.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", x.lower()).replace(" ", "-") for x in headings]
