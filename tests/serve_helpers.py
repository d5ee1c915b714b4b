"""A real server on the loopback address, with a stored toy model that tests can watch, hold up and break."""

import http.client
import json
import threading
import time
from contextlib import closing, contextmanager
from functools import cache
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
from helpers import ROOT

MODEL = ROOT / "tests/formats/1/model"
KEY = "a-key-for-the-tests"
SENTENCE = "You use Tom's tent soon."
PATIENCE = 120  # seconds, after which a test that hangs fails


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@cache
def translator():
    from fairseq_control import Translator

    return Translator.load(MODEL, threads=1)


def watched_model():
    """A text with HOLD is translated again and again until `release` is set. One with FAIL raises."""
    from fairseq_control.serve.models import Model

    class Watched(Model):
        def pausing(self, pause):
            own = super().pausing(pause)

            def translate_segments(segments):
                self.batches.append(segments)
                texts = " ".join(x.text for x in segments)
                if "FAIL" in texts:
                    raise RuntimeError(f"cannot translate {texts}")
                try:
                    while "HOLD" in texts and not self.release.is_set():
                        own.translate(SENTENCE)
                    return own.translate_segments(segments)
                finally:
                    self.ended += 1

            return SimpleNamespace(translate_segments=translate_segments)

    model = Watched.load(MODEL, threads=1)
    model.batches, model.release, model.ended = [], threading.Event(), 0
    return model


class Client:
    def __init__(self, port):
        self.port, self.url = port, f"http://127.0.0.1:{port}"

    def send(self, path, content=None, *, form=None, body=None, method=None, headers=None):
        """An open connection on which a request has been sent. `content` goes as JSON."""
        headers = dict(headers or {})
        if content is not None:
            body = json.dumps(content).encode()
            headers.setdefault("Content-Type", "application/json")
        elif form is not None:
            body = urlencode(form, doseq=True).encode()
            headers.setdefault("Content-Type", "application/x-www-form-urlencoded")
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)
        connection.request(method or ("GET" if body is None else "POST"), path, body, headers)
        return connection

    def call(self, *args, **kwargs):
        return answer_on(self.send(*args, **kwargs))


def answer_on(connection):
    with closing(connection):
        response = connection.getresponse()
        text = response.read().decode()
    content = json.loads(text) if text and response.headers["Content-Type"] == "application/json" else None
    return SimpleNamespace(status=response.status, headers=response.headers, text=text, json=content)


@contextmanager
def serving(glossary_folder, models=None, **settings):
    """Gives a `Client`. Its `model` is the first of the server's."""
    from fairseq_control.serve.app import create_app
    from fairseq_control.serve.listening import new_server, open_socket
    from fairseq_control.serve.settings import Settings

    models = models or {"toy": watched_model()}
    server = new_server(create_app(models, Settings(glossary_folder=glossary_folder, **settings)))
    with open_socket("127.0.0.1", 0, has_key=False) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        client = Client(listener.getsockname()[1])
        client.model = next(iter(models.values()))
        try:
            yield client
        finally:
            server.should_exit = True
            getattr(client.model, "release", threading.Event()).set()
            thread.join(PATIENCE)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("glossaries")) as client:
        yield client


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    """Keeps the clients that obey the environment on the loopback address."""
    monkeypatch.setenv("no_proxy", "*")
