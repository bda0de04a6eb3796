#!/usr/bin/env bash
# Build the wheel, and use it from a new environment outside the checkout.
# That environment borrows this one's libraries, so that torch is not installed twice.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

root=$(realpath "$(dirname "$0")/..")
python -m pip wheel --quiet --no-deps --wheel-dir "$scratch" "$root"
cd "$scratch"
python -m venv --without-pip venv
site='import sysconfig; print(sysconfig.get_path("purelib"))'
python -m pip --python venv/bin/python install --quiet --no-deps punbench-*.whl
python -c "$site" >"$(venv/bin/python -c "$site")/libraries.pth"

venv/bin/python -c 'import bench, sys; assert bench.__file__.startswith(sys.prefix), bench.__file__'
venv/bin/punbench locate --locator ranker "The baker kneaded the dough."
PUNBENCH_CACHE=cache venv/bin/punbench run --locators last-word,vechtomova,ranker --corpora sample-en,sample-pt
venv/bin/punbench report reports/latest --html
PUNBENCH_CACHE=cache venv/bin/punbench ablate --locator vechtomova --corpus sample-en >/dev/null
venv/bin/python -c 'import spacy; spacy.blank("en").add_pipe("punbench")'

# The tests use a stand-in for the shipped pivot. This is the real one, with its encoder.
cp "$root"/tests/corpora/inputs/documents/{episode.srt,story.md,headlines.csv} .
venv/bin/punbench scan --locator pivot --json episode.srt story.md headlines.csv --column headline >hits.jsonl
venv/bin/python - <<'PYTHON'
import json

hits = {(hit["file"], hit["line"], *hit["words"], hit["sounds_like"]) for hit in map(json.loads, open("hits.jsonl"))}
assert hits == {
    ("episode.srt", 8, "whine", "wine"),
    ("episode.srt", 16, "interest", None),
    ("story.md", 5, "whine", "wine"),
    ("story.md", 12, "interest", None),
    ("headlines.csv", 3, "Kneads", "needs"),
    ("headlines.csv", 4, "WHINE", "wine"),
}, hits
PYTHON
venv/bin/punbench scan --locator ranker episode.srt --out hits.html >/dev/null

[ "$(wc -c <punbench-*.whl)" -lt 25000000 ] || { echo "The wheel is over 25 MB." >&2; exit 1; }
venv/bin/punbench run --published --corpora semeval-het --out board >/dev/null
venv/bin/punbench run --published --part dev --corpora semeval-het --out dev >/dev/null
venv/bin/punbench table board --locators pivot,moe --against moe
venv/bin/python -c 'import punbench; assert len(punbench.published().scores)'
