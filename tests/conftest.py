import os

import pytest

from corpora import catalog
from corpora.corpus import CorpusUnavailable


@pytest.fixture(scope="session", autouse=True)
def no_downloads():
    os.environ["PUNBENCH_OFFLINE"] = "1"
    os.environ["HF_HUB_OFFLINE"] = "1"


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PUNBENCH_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="session")
def public(no_downloads):
    """Loads a public corpus by name, and skips the test where the corpora are not on disk."""
    try:
        for name in catalog.DEFAULT:
            catalog.load(name)
    except CorpusUnavailable:
        pytest.skip("needs the public corpora: run `punbench fetch`, or set PUNBENCH_DATA")
    return catalog.load
