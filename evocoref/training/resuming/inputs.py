"""What the user gave a run. If that is the same and the votes are not, the installed code has changed."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from evocoref.formats import ReadOptions
from evocoref.formats.inputs import list_files
from evocoref.model import find_model
from evocoref.training.caches.parses import content_key
from evocoref.training.plan import Plan
from evocoref.training.settings import settings_record, split_weight


def describe_inputs(plan: Plan, options: ReadOptions | None) -> dict[str, Any]:
    """The run's settings, with a digest of each file in place of its path, so that files may be moved."""
    options = options or ReadOptions()
    inputs = asdict(plan.settings) | {"format": options.format, "columns": dict(options.columns)}
    inputs["weight"] = [split_weight(given)[1] for given in plan.settings.weight]
    for name, paths in _user_files(plan).items():
        inputs[name] = [_file_digest(path) if path.is_file() else _documents_digest(plan) for path in paths]
    return json.loads(json.dumps(inputs))


def same_inputs(stored: Mapping[str, Any], inputs: Mapping[str, Any]) -> bool:
    """A setting that only one of the two releases has is no change of the user's."""
    return all(stored[name] == inputs[name] for name in stored.keys() & inputs.keys())


def same_settings(run: Mapping[str, Any], plan: Plan) -> bool:
    """For a checkpoint without inputs: whether the plan has the settings and the sizes in run.json."""
    record = json.loads(json.dumps(settings_record(plan.settings, plan.search), default=float))
    given = {name: record[name] for name in asdict(plan.settings)}
    if plan.settings.corpus:
        given["train_documents"] = len(plan.train_documents)
        given["held_out_documents"] = len(plan.held_out_documents)
    return same_inputs(run, given)


def modified_since(checkpoint: Path, plan: Plan) -> bool:
    """For a checkpoint without inputs: whether a file of the user's is newer than it, or is a pipe."""
    written = checkpoint.stat().st_mtime
    paths = [path for paths in _user_files(plan).values() for path in paths]
    return any(not path.is_file() or path.stat().st_mtime > written for path in paths)


def _user_files(plan: Plan) -> dict[str, list[Path]]:
    """By setting. Bundled corpora and shipped models are not the user's: a release may change them."""
    settings = plan.settings
    files = {
        name: list_files(getattr(settings, name)) for name in ("corpus", "dev", "add", "graphs", "partial")
    }
    files["slang"] = [Path(settings.slang)] if settings.slang else []
    if settings.init and settings.init not in plan.voter.language.models:
        model = find_model(settings.init)
        networks = sorted(model.parent.glob("*.safetensors")) if plan.voter.network else []
        files["init"] = [model, *networks]
    return files


def _file_digest(path: Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _documents_digest(plan: Plan) -> str:
    """For a pipe, which cannot be read twice."""
    documents = [(content_key(d), d.chains) for d in (*plan.train_documents, *plan.held_out_documents)]
    return hashlib.sha256(ascii(documents).encode()).hexdigest()
