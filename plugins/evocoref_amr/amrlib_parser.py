"""`--graphs amrlib:FOLDER`: parse English sentences to AMR with amrlib, and align it to their words."""

import json
import logging
from collections.abc import Sequence
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path
from time import monotonic
from typing import IO, Any

import xxhash

from evocoref.document import Graph, Sentence
from evocoref.errors import InputError, import_extra
from evocoref.storage.cache import Cache
from evocoref.storage.downloads import downloading
from evocoref_amr.concepts import PRONOUN_CONCEPTS
from evocoref_amr.formats.notation import parse_graph, penman

AMRS = Cache("amrs", ".json", 250_000, "files", sharded=True)
BATCH_SIZE, BEAMS = 12, 4  # amrlib's defaults
PROGRESS_SECONDS = 30
_TASKS = ("parse_amr", "translation_amr_to_text")  # the first parse_t5 model has the second key
_TOKENIZER_FILES = ("tokenizer.json", "vocab.json", "spiece.model")
_CONCEPTS = PRONOUN_CONCEPTS | {"people": "person"}  # words whose concept amrlib's aligner cannot guess

log = logging.getLogger("evocoref")


class AmrlibParser:
    """Implements the core's `GraphParser`. The model is loaded only when a sentence is not in the cache.

    It does not call `amrlib.load_stog_model`, which would import and call whatever the folder's
    amrlib_meta.json names.
    """

    lang = "en"

    def __init__(self, folder: Path) -> None:
        self.folder, self._task = folder, _read_task(folder)
        import_extra("amrlib", "amr")
        for library in ("amrlib", "penman"):  # they log each fault of each beam, with the user's words
            logging.getLogger(library).setLevel(logging.CRITICAL)

    def parse(self, sentences: Sequence[tuple[str, Sentence]]) -> list[Graph | None]:
        texts = [" ".join(text.split()) for text, _ in sentences]
        amrs = self._amrs(texts)
        return [align(amrs[text], s) for text, (_, s) in zip(texts, sentences, strict=True)]

    def _amrs(self, texts: list[str]) -> dict[str, str]:
        """Return each text's AMR in PENMAN notation, or "" if it fails. Failures are cached too."""
        paths = {
            text: AMRS.path(xxhash.xxh3_128_hexdigest(ascii((self._key, text)).encode())) for text in texts
        }
        amrs = {text: amr for text in paths if isinstance(amr := AMRS.read(paths[text], json.load), str)}
        pending = sorted((text for text in paths if text not in amrs), key=len)  # for less padding in a batch
        reported = monotonic()
        for start in range(0, len(pending), BATCH_SIZE):
            if monotonic() - reported > PROGRESS_SECONDS:
                log.info("Sentences parsed to AMR: %s of %s", f"{start:,}", f"{len(pending):,}")
                reported = monotonic()
            batch = pending[start : start + BATCH_SIZE]
            for text, amr in self._generate(batch).items():
                AMRS.write(paths[text], partial(_write_json, amr))
                amrs[text] = amr
        return amrs

    def _generate(self, texts: list[str]) -> dict[str, str]:
        model = self._model
        # amrlib would cut a long sentence short, and give the graph of its start as if it were whole.
        fitting = [text for text in texts if len(model.tokenizer(text).input_ids) <= model.max_sent_len]
        found = dict(zip(fitting, model.parse_sents(fitting, add_metadata=False), strict=True))
        return {text: found.get(text) or "" for text in texts}

    @cached_property
    def _key(self) -> str:
        """A digest of the model's files and of how it is run."""
        digest = xxhash.xxh3_128(f"{version('amrlib')} {BEAMS}".encode())
        for path in sorted(filter(Path.is_file, self.folder.iterdir())):
            with path.open("rb") as file:
                while block := file.read(1 << 20):
                    digest.update(block)
        return digest.hexdigest()

    @cached_property
    def _model(self) -> Any:
        inference = import_extra("amrlib.models.parse_xfm.inference", "amr")
        transformers = import_extra("transformers", "amr")
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        return inference.Inference(
            model=_load_model(transformers, self.folder),
            tokenizer=_load_tokenizer(transformers, self.folder, self._task),
            config=self._task,
            batch_size=BATCH_SIZE,
            num_beams=BEAMS,
        )


def align(amr: str, sentence: Sentence) -> Graph | None:
    """Align an AMR to a sentence's words. Return None if it is malformed, or matches no word."""
    aligner = import_extra("amrlib.alignments.rbw_aligner", "amr").RBWAligner
    forms = [word.form for word in sentence.words]
    lemmas = [_CONCEPTS.get(word.form.lower(), word.lemma) for word in sentence.words]
    as_written = import_extra("penman.models.noop", "amr").model
    try:
        decoded = penman().decode(amr, model=as_written)
        lines = aligner(decoded, forms, lemmas).get_graph_string().split("\n")
        graph = parse_graph([line for line in lines if not line.startswith("#")], "amrlib", 1)
    except Exception:  # a model may write anything, and the aligner checks none of its input
        return None
    return graph if any(node.words for node in graph.nodes) else None


def _read_task(folder: Path) -> dict[str, Any]:
    """Read the settings that amrlib keeps in a model's config.json."""
    if not folder.is_dir():
        raise InputError(folder, None, "this is not a folder. After amrlib: name an unpacked amrlib model")
    try:
        tasks = json.loads((folder / "config.json").read_bytes())["task_specific_params"]
        task = tasks.get(_TASKS[0]) or tasks[_TASKS[1]]
        return {
            "max_in_len": int(task["max_in_len"]),
            "max_out_len": int(task["max_out_len"]),
            "tokenizer": task.get("tok_name_or_path") or task["model_name_or_path"],
        }
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        cause = "it has no config.json with the parse_amr settings"
        fix = "Give the folder of a parse_xfm or parse_t5 model, such as model_parse_xfm_bart_base-v0_1_0"
        raise InputError(
            folder, None, f"this is not an amrlib parser that can be opened: {cause}. {fix}"
        ) from None


def _load_model(transformers: Any, folder: Path) -> Any:
    """Load a model's weights, and run no code that the folder holds or names."""
    try:
        model, report = transformers.AutoModelForSeq2SeqLM.from_pretrained(
            folder,
            trust_remote_code=False,
            local_files_only=True,
            weights_only=True,
            attn_implementation="eager",  # config.json could name a kernel to download and run
            dtype="float32",
            output_loading_info=True,
        )
    except Exception as error:  # the errors of torch, safetensors and transformers share no base class
        # Only the first sentence is shown, since the rest advises trusting the folder's code.
        cause = str(error).strip().partition("\n")[0].partition(". ")[0].rstrip(".") or type(error).__name__
        raise InputError(folder, None, f"the model cannot be loaded ({cause}). Unpack it again") from error
    if missing := report["missing_keys"]:  # transformers would leave them random
        raise InputError(folder, None, f"the model's weights lack {min(missing)}. Unpack it again")
    # Graphs repeat n-grams. amrlib allows that by a setting that transformers 5 no longer reads.
    model.generation_config.update(no_repeat_ngram_size=0, do_sample=False, use_cache=True)
    return model


def _load_tokenizer(transformers: Any, folder: Path, task: dict[str, Any]) -> Any:
    """Load the folder's tokenizer or, as published models have none, that of their base model."""
    name = folder if any((folder / file).is_file() for file in _TOKENIZER_FILES) else task["tokenizer"]
    advice = f"To work offline, copy the tokenizer.json of {task['tokenizer']} into {folder}"
    with downloading(f"the tokenizer {name}", advice):
        return transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)


def _write_json(amr: str, file: IO[bytes]) -> None:
    file.write(json.dumps(amr).encode())
