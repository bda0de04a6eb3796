import hashlib
import os
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pooch
import pytest

from corpora import catalog, download
from corpora.corpus import CorpusError, CorpusUnavailable

NAME = "toy/part/texts.txt"
CONTENT = b"An invented line.\n" * 500


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A loopback server that stands in for the only source. Tests change what it sends."""
    site = SimpleNamespace(status=200, body=CONTENT, length=len(CONTENT), requests=[], data=tmp_path / "data")
    site.first_statuses, site.waits = [], []
    monkeypatch.setattr(pooch.core, "time", SimpleNamespace(sleep=site.waits.append))

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            site.requests.append(self.path)
            self.send_response(site.first_statuses.pop(0) if site.first_statuses else site.status)
            if site.length:
                self.send_header("Content-Length", str(site.length))
            self.end_headers()
            self.wfile.write(site.body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(download, "SOURCES", {"toy": f"http://127.0.0.1:{server.server_port}/"})
        monkeypatch.setattr(download, "manifest", lambda: {NAME: hashlib.sha256(CONTENT).hexdigest()})
        monkeypatch.setenv("PUNBENCH_DATA", str(site.data))
        monkeypatch.setenv("PUNBENCH_OFFLINE", "0")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield site
        server.shutdown()


def test_a_file_is_downloaded_once(site):
    assert download.fetch(NAME).read_bytes() == CONTENT
    assert download.fetch(NAME) == site.data / NAME
    assert site.requests == ["/part/texts.txt"]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"body": CONTENT[:2000]}, "cut off"),
        ({"body": CONTENT[:2000], "length": None}, "hash is wrong"),
        ({"body": CONTENT.upper()}, "hash is wrong"),
        ({"status": 404}, "HTTP 404"),
    ],
    ids=["cut off", "cut off unannounced", "other content", "not found"],
)
def test_a_bad_download_leaves_nothing_and_the_next_try_works(site, fault, cause):
    vars(site).update(fault)
    with pytest.raises(CorpusUnavailable, match=f"{cause}.*PUNBENCH_DATA"):
        download.fetch(NAME)
    assert not [path for path in site.data.rglob("*") if path.is_file()]
    vars(site).update(status=200, body=CONTENT, length=len(CONTENT))
    assert download.fetch(NAME).read_bytes() == CONTENT


def test_a_busy_server_is_asked_again(site):
    site.first_statuses = [429, 503]
    assert download.fetch(NAME).read_bytes() == CONTENT
    assert site.waits == [1, 2]


@pytest.mark.parametrize(("status", "requests"), [(429, 4), (404, 1)])
def test_tries_are_limited(site, status, requests):
    site.status = status
    with pytest.raises(CorpusUnavailable, match=f"HTTP {status}"):
        download.fetch(NAME)
    assert len(site.requests) == requests


def test_no_connection_is_not_waited_for(site):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        download.SOURCES["toy"] = f"http://127.0.0.1:{deaf.getsockname()[1]}/"
        with pytest.raises(CorpusUnavailable, match="no connection"):
            download.fetch(NAME)
    assert site.waits == []


@pytest.mark.parametrize(("umask", "mode"), [(0o022, 0o644), (0o007, 0o660)])
def test_a_file_follows_the_umask(site, umask, mode):
    before = os.umask(umask)
    try:
        assert download.fetch(NAME).stat().st_mode & 0o777 == mode
    finally:
        os.umask(before)


def test_fetching_all_spares_only_what_no_default_corpus_reads(site, monkeypatch):
    monkeypatch.setenv("PUNBENCH_OFFLINE", "1")
    pinned = {"punintended/toy.json": "0"} | download.manifest()
    monkeypatch.setattr(download, "manifest", lambda: pinned)
    with pytest.raises(CorpusUnavailable, match=r"texts\.txt is missing"):
        download.fetch_all()
    (site.data / NAME).parent.mkdir(parents=True)
    (site.data / NAME).write_bytes(CONTENT)
    assert list(download.fetch_all()) == ["punintended/toy.json"]


def test_damage_is_noticed_on_every_load(site):
    download.fetch(NAME).write_bytes(CONTENT[:-1])
    with pytest.raises(CorpusError, match=r"texts\.txt is damaged.*Delete it") as caught:
        download.fetch(NAME)
    # Otherwise a run would fall back to the samples and hide the damage.
    assert not isinstance(caught.value, CorpusUnavailable)


def test_an_unreadable_file_is_a_message(site):
    (site.data / NAME).mkdir(parents=True)
    with pytest.raises(CorpusError, match=r"Cannot read .*texts\.txt"):
        download.fetch(NAME)


def test_offline_asks_nobody(site, monkeypatch):
    monkeypatch.setenv("PUNBENCH_OFFLINE", "1")
    with pytest.raises(CorpusUnavailable, match="PUNBENCH_OFFLINE"):
        download.fetch(NAME)
    assert site.requests == []


def test_a_read_only_folder_needs_no_write(site):
    download.fetch(NAME)
    paths = [site.data, *site.data.rglob("*")]
    for path in paths:
        path.chmod(0o555)
    # Root ignores the permissions, so the times show that nothing was written.
    before = {path: path.stat().st_mtime_ns for path in paths}
    try:
        assert download.fetch(NAME).read_bytes() == CONTENT
        assert {path: path.stat().st_mtime_ns for path in [site.data, *site.data.rglob("*")]} == before
    finally:
        for path in paths:
            path.chmod(0o755)


@pytest.mark.parametrize("name", [*catalog.DEFAULT, "pun-unintended"])
def test_a_missing_corpus_says_how_to_get_it(name, tmp_path, monkeypatch):
    monkeypatch.setenv("PUNBENCH_DATA", str(tmp_path))
    with pytest.raises(CorpusUnavailable, match="punbench fetch"):
        catalog.load(name)


def test_every_pinned_file_has_a_source():
    assert {name.partition("/")[0] for name in download.manifest()} == set(download.SOURCES)
