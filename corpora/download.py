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
}
HOW_TO_GET = (
    "Run `punbench fetch` with a network, or set PUNBENCH_DATA to a folder with the files (docs/corpora.md)."
)
_TIMEOUT_S = 30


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


def _download(name: str, path: Path) -> None:
    if os.environ.get("PUNBENCH_OFFLINE", "") not in ("", "0"):
        raise CorpusUnavailable(
            f"{path} is missing and PUNBENCH_OFFLINE forbids downloads: unset it. {HOW_TO_GET}"
        )
    import pooch

    folder, _, rest = name.partition("/")
    url = SOURCES[folder] + rest
    pooch.get_logger().setLevel("WARNING")
    try:
        # pooch moves the file into place only once its hash is right.
        pooch.retrieve(
            url, manifest()[name], path.name, path.parent, downloader=pooch.HTTPDownloader(timeout=_TIMEOUT_S)
        )
    except (OSError, ValueError) as error:
        message = f"Could not download {url} to {path} ({_cause(error)}). {HOW_TO_GET}"
        raise CorpusUnavailable(message) from error


def _cause(error: OSError | ValueError) -> str:
    """A few words, since the libraries' own messages run to many lines."""
    if type(error) is ValueError:
        return "its hash is wrong"
    if (response := getattr(error, "response", None)) is not None:
        return f"HTTP {response.status_code}"
    kind = type(error).__name__
    known = {"ChunkedEncodingError": "it was cut off", "ConnectionError": "no connection"}
    return known.get(kind) or getattr(error, "strerror", None) or kind
