#!/usr/bin/env bash
# Rebuilds the shipped model. A fifth of the documents is held out, and only reported on.
set -euo pipefail
here="$(dirname "${BASH_SOURCE[0]}")"
corpus="${EVOCOREF_DATA:-$here/../../../shared}/corpora/fr_democrat/dev.conll.gz"
evocoref evolve "$corpus" --lang fr --heuristics full --reparse --fitness conll --pm 0.002 --generations 100 \
    --out runs/fr --overwrite
install -D --mode 644 runs/fr/model.json "$here/evocoref_fr/models/fr/model.json"
