"""Captions and caveats for a run's scores, shared by the terminal and the report."""

from collections.abc import Mapping
from typing import Any

from evocoref.scoring import Scores

ROWS = {
    "hand": "Hand weights",
    "init": "Init weights",
    "start": "Gradient fit",
    "evolved": "Evolved weights",
    "rules": "With the rules",
}
# The same stages, as the headings of columns of weights.
STAGES = {"hand": "Hand", "init": "Init", "start": "Fitted", "evolved": "Evolved", "final": "Refitted"}


def scored_on(run: Mapping[str, Any]) -> str:
    """Describe the documents that were scored, as in "20 held-out documents"."""
    count = run.get("held_out_documents") or run.get("train_documents", 0)
    split = "dev" if run.get("dev") else "held-out" if run.get("held_out_documents") else "training"
    return f"{count:,} {split} document{'s' * (count != 1)}"


def remarks(run: Mapping[str, Any], scores: Mapping[str, Scores]) -> list[str]:
    found = []
    if "evolved" in scores and len(scores) > 1:
        name = list(scores)[-2]
        before, after = scores[name], scores["evolved"]
        gains = after.links.f1 - before.links.f1, after.conll - before.conll, after.names.f1 - before.names.f1
        figures = "{:+.1f} link F1, {:+.1f} CoNLL F1 and {:+.1f} names F1".format(
            *(round(g, 1) + 0 for g in gains)
        )
        found.append(f"Against the {ROWS.get(name, name).lower()}, evolution gave {figures}.")
    if run.get("saved") == "start":
        found.append("Evolution did worse on these documents, so the gradient fit is the saved model.")
    compared = "saved" in run and "start" in scores and run.get("held_out_documents") and not run.get("take")
    if run.get("dev") or compared:
        found.append("These documents also chose the model, so unseen ones may score lower.")
    elif run.get("train_documents") and not run.get("held_out_documents"):
        found.append("The model was trained on these documents, so these scores are too high.")
    if run.get("final_fit"):
        found.append("After these scores, the model was fitted to the held-out documents too.")
    if "corpus" in run and not run["corpus"]:
        found.append(
            "The bundled threads are model-written and model-labelled: these are no measure of accuracy."
        )
    return found
