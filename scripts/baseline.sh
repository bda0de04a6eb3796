#!/usr/bin/env bash
# The short benchmark that CI compares with reports/baseline.
#   scripts/baseline.sh check   run it, print the regression report, and exit with 1 on a regression
#   scripts/baseline.sh renew   run it, and replace reports/baseline
set -euo pipefail
cd "$(dirname "$0")/.."

# From the spread over seeds: see CONTRIBUTING.md.
NEURAL_TOLERANCE=0.04

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export PUNBENCH_CACHE=$scratch/cache

measure() {
    local status=0
    python -m bench run --out "$scratch/new" \
        --locators random,last-word,rarest-word,every-word,vechtomova,vechtomova-best,ranker \
        --corpora semeval-hom,semeval-het,puntuguese-grouped >&2 || status=$?
    python -m bench run --out "$scratch/new" --locators gameiro,gameiro-ls \
        --corpora semeval-hom,semeval-het --device cpu >&2 || status=$?
    return "$status"
}

case "${1:-}" in
check)
    measure || true # the report names a row that failed or vanished
    python -m bench compare reports/baseline "$scratch/new" --neural-tolerance "$NEURAL_TOLERANCE"
    ;;
renew)
    measure
    python -m scripts.slim --no-scores "$scratch/new"
    python -m bench report "$scratch/new" --speed-only >/dev/null
    rm -rf "$scratch/new/.previous"
    rm -rf reports/baseline
    mkdir -p reports
    mv "$scratch/new" reports/baseline
    ;;
*)
    echo "Usage: scripts/baseline.sh check|renew" >&2
    exit 2
    ;;
esac
