"""The public corpus files: where they live, and that they are the pinned ones."""

import hashlib
import os
from functools import cache
from importlib.resources import files
from pathlib import Path

import platformdirs

from corpora.corpus import CorpusError, CorpusUnavailable

SOURCES = {
    "semeval2017_task7": "https://raw.githubusercontent.com/hhexiy/pungen/"
    "db733d26a366caa8df0eb14b09f509ca446ec32b/data/semeval2017_task7/",
    "puntuguese": "https://raw.githubusercontent.com/Superar/Puntuguese/"
    "b67072cf1089946e179cf3cf86209be91e203da6/data/",
    "punintended": "https://raw.githubusercontent.com/alezanga/punintended/"
    "26f1a74d3e356681dac38cc19cceac2790e3f4f8/data/public/",
    "cup": "https://raw.githubusercontent.com/amazon-science/context-situated-pun-generation/"
    "26ba8d80b7f74eeb5b2f16677bf97fe1e13a0a40/data/",
}
# The folders that no default corpus reads.
_OPTIONAL = ("punintended/", "cup/")
HOW_TO_GET = (
    "Run `punbench fetch` with a network, or set PUNBENCH_DATA to a folder with the files (docs/corpora.md)."
)
_TIMEOUT_S = 30
_RETRIES = 3  # pooch waits 1, 2 and 3 seconds


class _Hopeless(Exception):
    """Carries a failure past pooch, which would try again after any."""


def data_folder() -> Path:
    return Path(os.environ.get("PUNBENCH_DATA") or platformdirs.user_cache_path("punbench") / "corpora")


@cache
def manifest() -> dict[str, str]:
    """The SHA-256 of each file, by its path under the data folder."""
    lines = (files("corpora") / "SHA256SUMS").read_text(encoding="utf-8").splitlines()
    return {name: digest for digest, name in map(str.split, lines)}


def fetch(name: str) -> Path:
    """The path of a corpus file, downloaded if it is absent, and checked against its hash every time."""
    path = data_folder() / name
    try:
        if not path.exists():
            _download(name, path)
        content = path.read_bytes()
    except OSError as error:
        raise CorpusError(
            f"Cannot read {path} ({error.strerror}). Check it, or set PUNBENCH_DATA."
        ) from error
    if hashlib.sha256(content).hexdigest() != manifest()[name]:
        raise CorpusError(f"{path} is damaged: its SHA-256 is wrong. Delete it and run `punbench fetch`.")
    return path


def fetch_all() -> dict[str, str]:
    """Fetch and check every file. Returns why each absent one is so, if the default corpora can spare it."""
    absent = {}
    for name in manifest():
        try:
            fetch(name)
        except CorpusUnavailable as error:
            if not name.startswith(_OPTIONAL):
                raise
            absent[name] = str(error)
    return absent


def _download(name: str, path: Path) -> None:
    if os.environ.get("PUNBENCH_OFFLINE", "") not in ("", "0"):
        raise CorpusUnavailable(
            f"{path} is missing and PUNBENCH_OFFLINE forbids downloads: unset it. {HOW_TO_GET}"
        )
    import pooch

    folder, _, rest = name.partition("/")
    url = SOURCES[folder] + rest
    pooch.get_logger().setLevel("WARNING")
    store = pooch.Pooch(path.parent, "", {path.name: manifest()[name]}, {path.name: url}, _RETRIES)
    try:
        # pooch moves the file into place only once its hash is right.
        store.fetch(path.name, downloader=_attempt)
    except (OSError, ValueError, _Hopeless) as error:
        cause = _cause(error.args[0] if isinstance(error, _Hopeless) else error)
        raise CorpusUnavailable(f"Could not download {url} to {path} ({cause}). {HOW_TO_GET}") from error


def _attempt(url: str, temporary: str, store: object) -> None:
    import pooch

    # pooch made this file for its owner alone. One made afresh follows the umask.
    Path(temporary).unlink()
    try:
        with Path(temporary).open("xb") as file:
            pooch.HTTPDownloader(timeout=_TIMEOUT_S)(url, file, store)
    except OSError as error:
        if _may_pass(error):
            raise
        raise _Hopeless(error) from error


def _may_pass(error: OSError) -> bool:
    """A busy server or a cut-off file is worth a wait. Having no network is not."""
    if (response := getattr(error, "response", None)) is not None:
        return response.status_code in (408, 429) or response.status_code >= 500
    return type(error).__name__ == "ChunkedEncodingError"


def _cause(error: Exception) -> str:
    """A few words, since the libraries' own messages run to many lines."""
    if type(error) is ValueError:
        return "its hash is wrong"
    if (response := getattr(error, "response", None)) is not None:
        return f"HTTP {response.status_code}"
    kind = type(error).__name__
    known = {"ChunkedEncodingError": "it was cut off", "ConnectionError": "no connection"}
    return known.get(kind) or getattr(error, "strerror", None) or kind
