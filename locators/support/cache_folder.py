"""Where finished work is kept."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("PUNBENCH_CACHE") or platformdirs.user_cache_path("punbench"))
