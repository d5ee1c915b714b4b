"""The command `serve`."""

import os
import re
import signal
import socket
import subprocess
import sys
from unittest import mock

import pytest
from helpers import ROOT, control
from serve_helpers import KEY, MODEL, PATIENCE, SENTENCE, Client, answer_on, translator

pytest.importorskip("fastapi")

WITHOUT_TORCH = """
import sys
sys.modules.update(torch=None, fairseq=None, transformers=None, spacy=None, scipy=None)
from fairseq_control.cli import main
main()"""


@pytest.fixture(autouse=True)
def no_key(monkeypatch):
    monkeypatch.delenv("FAIRSEQ_CONTROL_KEY", raising=False)


def test_it_serves_without_torch_and_finishes_a_request_on_sigterm(tmp_path):
    expected = translator().translate(SENTENCE)
    (key_file := tmp_path / "key").write_bytes(f"\ufeff{KEY}\r\n".encode())
    command = [sys.executable, "-c", WITHOUT_TORCH, "serve", MODEL, "--port", "0", "--key-file", key_file]
    environment = os.environ | {"PYTHONPATH": str(ROOT), "XDG_DATA_HOME": str(tmp_path)}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            log = ""
            while "listening" not in log and (line := process.stderr.readline()):
                log += line
            client = Client(int(re.search(r"listening on http://127.0.0.1:(\d+), with a key", log)[1]))
            body = f'{{"text": "{SENTENCE}"}}'.encode()
            headers = {"Content-Length": str(len(body)), "Authorization": f"Bearer {KEY}"}
            begun = client.send("/api/translate?model=model", body=body[:5], headers=headers)
            idle = client.send("/api/models")
            assert (response := idle.getresponse()).status == 401 and response.read()
            process.send_signal(signal.SIGTERM)
            assert idle.sock.recv(1) == b""  # the server is shutting down
            begun.send(body[5:])
            assert answer_on(begun).json["text"] == expected
            assert process.wait(PATIENCE) == 0
            log += process.stderr.read()
        finally:
            process.kill()
    assert "glossaries are kept in" in log and "Traceback" not in log and KEY not in log and "Tom" not in log


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "localhost.example"])
def test_another_address_needs_a_key(host, monkeypatch):
    with mock.patch("socket.create_server", side_effect=OSError("not in a test")) as listen:
        with pytest.raises(SystemExit, match="needs a key"):
            control("serve", MODEL, "--host", host)
        assert not listen.called
        monkeypatch.setenv("FAIRSEQ_CONTROL_KEY", KEY)
        with pytest.raises(SystemExit, match="not in a test"):
            control("serve", MODEL, "--host", host)


@pytest.mark.parametrize("key", ["", "short", f"{KEY} {KEY}"])
def test_a_weak_key_is_refused(key, monkeypatch):
    monkeypatch.setenv("FAIRSEQ_CONTROL_KEY", key)
    with pytest.raises(SystemExit, match="at least 16 characters"):
        control("serve", MODEL, "--port", 0)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([MODEL], "two models are named model"),
        (["--attr-weights", "mood=sad"], "for model: unknown attribute"),
        (["--region", "PT-BR"], "no model translates into"),
        (["--glossaries", MODEL / "config.json"], "is not a folder"),
        (["--port", 70000], "cannot listen"),
    ],
)
def test_bad_settings_are_refused(arguments, cause):
    with pytest.raises(SystemExit, match=cause):
        control("serve", "--port", 0, MODEL, *arguments)


def test_a_busy_port_is_named():
    with (
        socket.create_server(("127.0.0.1", 0)) as busy,
        pytest.raises(SystemExit, match="in use; try another"),
    ):
        control("serve", MODEL, "--port", busy.getsockname()[1])
