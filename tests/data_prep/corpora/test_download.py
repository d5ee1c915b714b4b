"""Downloads are kept only when they are whole."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from helpers import write

from data_prep.common.errors import InputError
from data_prep.corpora.archives import Archive
from data_prep.corpora.download import download
from tests.data_prep.corpora.miniatures import pack


def test_only_the_right_file_is_kept(tmp_path):
    source, kept = pack(tmp_path / "a.tgz", {"a": ["text"]}), tmp_path / "kept"
    digest = hashlib.sha256(source.read_bytes()).hexdigest()
    for url, checksum, message in (
        (source.as_uri(), "md5:00", "checksum is not"),
        (write(tmp_path / "page.zip", ["<html>"]).as_uri(), None, "no archive"),
        ((tmp_path / "absent.zip").as_uri(), None, "give a copy with --data"),
    ):
        with pytest.raises(InputError, match=message):
            download(Archive(url, (), checksum), kept)
        assert not list(kept.iterdir())
    archive = Archive(source.as_uri(), (), f"sha256:{digest}")
    assert download(archive, kept).read_bytes() == source.read_bytes()
    source.unlink()
    assert download(archive, kept).exists()


def test_a_download_that_breaks_off_is_not_kept(tmp_path, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Length", "100")
            self.end_headers()
            self.wfile.write(b"short")

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        with pytest.raises(InputError, match="broke off after 5 of 100"):
            download(Archive(f"http://127.0.0.1:{server.server_port}/a.zip", ()), tmp_path)
    assert not list(tmp_path.iterdir())
