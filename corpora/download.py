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
    if not path.exists():
        _download(name, path)
    if hashlib.sha256(path.read_bytes()).hexdigest() != manifest()[name]:
        raise CorpusError(f"{path} is damaged: its SHA-256 is wrong. Delete it and run `punbench fetch`.")
    return path


def _download(name: str, path: Path) -> None:
    if os.environ.get("PUNBENCH_OFFLINE", "") not in ("", "0"):
        raise CorpusUnavailable(f"{path} is missing and PUNBENCH_OFFLINE forbids downloads. {HOW_TO_GET}")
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
        cause = "its hash is wrong" if type(error) is ValueError else type(error).__name__
        raise CorpusUnavailable(f"Could not download {url} to {path} ({cause}). {HOW_TO_GET}") from error
