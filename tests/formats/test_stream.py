"""Files and pipes of lines."""

import json
import os
import subprocess
import sys
import threading

import pytest
from helpers import ROOT, control, write

from fairseq_control import InputError, cli
from fairseq_control.formats import reading
from fairseq_control.formats.lines import LineSettings
from fairseq_control.formats.stream import Stream
from fairseq_control.search.options import SearchOptions


@pytest.mark.parametrize("file", [[], ["/dev/stdin"]])
def test_a_pipe_is_answered_line_by_line(translator, toy_model, sources, file):
    command = [sys.executable, "-m", "fairseq_control", "translate", toy_model, *file]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8", cwd=ROOT
    ) as process:
        for source in sources[:2]:
            print(source, file=process.stdin, flush=True)
            assert process.stdout.readline() == translator.translate(source) + "\n"


def failing_run(capsys, *args):
    """The output lines and the reports of a run that ends with an error."""
    with pytest.raises(SystemExit, match="could not translate"):
        cli.main(["translate", *map(str, args)])
    output = capsys.readouterr()
    *reports, summary = output.err.splitlines()
    assert summary.endswith(f"{len(reports)} reported")
    return output.out.splitlines(), reports


def test_a_bad_line_is_reported_and_the_run_goes_on(translator, toy_model, sources, tmp_path, capsys):
    bad = {b"caf\xe9": "UTF-8", b"a\0": "NUL", b"a" * 2_500_000: "longer than", b"car " * 2000: "subwords"}
    (tmp_path / "in").write_bytes(b"\n".join([sources[0].encode(), *bad, sources[1].encode()]))
    lines, reports = failing_run(capsys, toy_model, tmp_path / "in")
    assert lines == translator.translate([sources[0], "", "", "", "", sources[1]])
    for number, (report, cause) in enumerate(zip(reports, bad.values(), strict=True), start=2):
        assert report.startswith(f"line {number}: not translated") and cause in report


def test_a_bad_json_line_gets_an_error_object(translator, toy_model, sources, tmp_path, capsys):
    rows = ["{", '{"id": 7, "text": "We go.", "length": 99}', json.dumps({"id": None, "text": sources[0]})]
    lines, reports = failing_run(capsys, toy_model, write(tmp_path / "in.jsonl", rows))
    first, second, third = map(json.loads, lines)
    assert list(first) == ["error"] and len(reports) == 2
    assert second["id"] == 7 and "far outside" in second["error"]
    assert (third["id"], third["text"]) == (None, translator.translate(sources[0]))


def test_a_bad_request_in_a_file_costs_only_its_line(translator, toy_model, sources, tmp_path, capsys):
    requests = write(tmp_path / "requests", ["colour=red", "length=1.2"])
    lines, (report,) = failing_run(
        capsys, toy_model, write(tmp_path / "in", sources[:2]), "--attr-file", requests
    )
    assert lines == ["", translator.translate(sources[1], length=1.2)]
    assert report.startswith(f"line 1: not translated: in {requests}: unknown attribute")


def test_a_file_with_no_readable_line_is_refused(tmp_path):
    (tmp_path / "in").write_bytes("We go.\nWe go.\n".encode("utf-16-le"))
    with pytest.raises(InputError, match="UTF-16"):
        next(iter(reading.LineReader(tmp_path / "in")))


@pytest.mark.parametrize(("encoding", "end"), [("cp1252", "\r"), ("utf-16-le", "\r\n")])
def test_lines_in_a_given_encoding(translator, toy_model, tmp_path, encoding, end):
    lines = ["We rent Zoë’s boat.", "", "We go."]
    (tmp_path / "in").write_bytes(end.join(lines).encode(encoding))
    assert control("translate", toy_model, tmp_path / "in", "--encoding", encoding) == translator.translate(
        lines
    )


def test_an_open_fifo_is_answered_in_one_batch(translator, sources, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "PAUSE_SECONDS", 0.5)  # so that a busy machine does not look like a pause
    os.mkfifo(fifo := tmp_path / "fifo")
    answered = threading.Event()

    def send():
        with fifo.open("w", encoding="utf-8") as pipe:
            print(*sources[:20], sep="\n", file=pipe, flush=True)
            answered.wait(60)

    (writer := threading.Thread(target=send)).start()
    chunks = iter(Stream(translator, fifo, LineSettings(), SearchOptions()))
    first, was_open = next(chunks), writer.is_alive()
    answered.set()
    assert was_open and [line.text for line in first] == translator.translate(sources[:20])
    assert not list(chunks)


def test_an_error_ends_the_run_cleanly_while_its_pipe_is_open(toy_model):
    command = [sys.executable, "-m", "fairseq_control", "translate", toy_model]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, cwd=ROOT) as process:
        process.stdin.write(b"WEBVTT\n")
        process.stdin.flush()
        (report,) = process.stderr.read().splitlines()
        assert b"looks like subtitles" in report and process.wait() == 1
