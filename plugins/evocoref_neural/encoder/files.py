"""Finding an encoder's files in a folder or in the Hugging Face cache, and fetching them once."""

import logging
from pathlib import Path

from evocoref.errors import EvocorefError
from evocoref.storage.downloads import downloading
from evocoref.storage.folders import user_file

CONFIG, TOKENIZER, WEIGHTS = FILES = "config.json", "tokenizer.json", "model.safetensors"

log = logging.getLogger("evocoref")


def encoder_folder(name: str, revision: str | None) -> Path:
    """The folder that holds FILES. `name` is such a folder, or a model on the hub."""
    if Path(name).is_dir():
        if missing := _missing(Path(name)):
            raise EvocorefError(f"the encoder's folder {name} lacks {', '.join(missing)}")
        return Path(name)
    offline_copy = user_file("encoders", name.rpartition("/")[2])
    if not _missing(offline_copy):
        return offline_copy
    return _in_hub_cache(name, revision) or _fetch(name, revision, offline_copy)


def _missing(folder: Path) -> list[str]:
    return [file for file in FILES if not (folder / file).is_file()]


def _in_hub_cache(name: str, revision: str | None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        found = try_to_load_from_cache(name, CONFIG, revision=revision)
    except ValueError:  # no name on the hub looks so, which fetching will report
        return None
    return Path(found).parent if isinstance(found, str) and not _missing(Path(found).parent) else None


def _fetch(name: str, revision: str | None, offline_copy: Path) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    version = f" at revision {revision}" if revision else ""
    advice = (
        "To go on without it, and less accurately, add --model plain.\n"
        f"To work offline with it, take {', '.join(FILES)} from the Hugging Face model {name}{version}, "
        f"and copy them into {offline_copy}"
    )
    with downloading(f"the encoder {name}", advice):
        sizes = [get_hf_file_metadata(hf_hub_url(name, file, revision=revision)).size for file in FILES]
        megabytes = f"{sum(filter(None, sizes)) / 1e6:,.0f}"
        log.warning("Fetching the encoder %s from Hugging Face, once: %s MB", name, megabytes)
        paths = [hf_hub_download(name, file, revision=revision) for file in FILES]
    return Path(paths[0]).parent
