"""`--graphs amrlib:FOLDER`, with a tiny BART that has learned a few sentences by heart."""

import json
import shutil
from pathlib import Path

import penman
import pytest
import torch
import transformers
from amrlib.models.parse_xfm.penman_serializer import PenmanSerializer
from tokenizers import Tokenizer, models, pre_tokenizers, trainers

import evocoref
import evocoref_amr.text
from evocoref.resolving.user_graphs import GraphSource
from evocoref_amr.amrlib_parser import AmrlibParser
from evocoref_neural.devices import seeded
from evocoref_neural.linking.design import LinkingDesign

NAMED = '(p / person :name (n / name :op1 "Nadia"))'
AMRS = {
    "Nadia sold her bike.": f"(s / sell-01 :ARG0 {NAMED} :ARG1 (b / bike :poss p))",
    "She misses it.": "(m / miss-01 :ARG0 (s / she) :ARG1 (i / it))",
    "Omar thanked her.": '(t / thank-01 :ARG0 (p / person :name (n / name :op1 "Omar")) :ARG1 (s / she))',
    "Cats purr.": "(r / rain-01)",  # it matches no word
}
MALFORMED = "Then she walked home."
TEXT = f"Nadia sold her bike. She misses it. {MALFORMED}"
LONGEST = 12


@pytest.fixture(autouse=True)
def _isolated(own_cache):
    """Replaces the package's fixture, to keep spaCy's models in the cache."""


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A folder laid out as amrlib's published ones: pickled weights, and the tokenizer elsewhere."""
    folder, tokenizer_folder = tmp_path_factory.mktemp("parse_xfm"), tmp_path_factory.mktemp("tokenizer")
    targets = {text: PenmanSerializer(amr).get_graph_string() for text, amr in AMRS.items()}
    targets[MALFORMED] = ":ARG0 :ARG1 :poss"
    words = Tokenizer(models.WordLevel(unk_token="<unk>"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    special = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    trainer = trainers.WordLevelTrainer(special_tokens=list(special.values()), show_progress=False)
    words.train_from_iterator([*targets, *targets.values()], trainer)
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=words, **special)
    tokenizer.save_pretrained(tokenizer_folder)

    sizes = {"layers": 1, "attention_heads": 2, "ffn_dim": 64}
    config = transformers.BartConfig(
        vocab_size=len(tokenizer),
        d_model=32,
        dropout=0.0,
        max_position_embeddings=64,
        **{f"{side}_{name}": size for side in ("encoder", "decoder") for name, size in sizes.items()},
    )
    inputs = tokenizer(list(targets), padding=True, return_tensors="pt", return_token_type_ids=False)
    labels = tokenizer([f"{target} </s>" for target in targets.values()], padding=True, return_tensors="pt")
    labels = labels.input_ids.masked_fill(labels.attention_mask == 0, -100)
    with seeded(0, torch.device("cpu")):
        model = transformers.BartForConditionalGeneration(config)
        optimiser = torch.optim.Adam(model.parameters(), 0.01)
        for _ in range(150):
            optimiser.zero_grad()
            model(**inputs, labels=labels).loss.backward()
            optimiser.step()
    torch.save(model.state_dict(), folder / "pytorch_model.bin")
    task = {"model_name_or_path": str(tokenizer_folder), "max_in_len": LONGEST, "max_out_len": 40}
    # BART's own setting, which would forbid the repeated ") ) :ARG1" and the like of a graph.
    stored = config.to_dict() | {"task_specific_params": {"parse_amr": task}, "no_repeat_ngram_size": 1}
    (folder / "config.json").write_text(json.dumps(stored))
    return folder


@pytest.fixture
def folder(trained, tmp_path):
    return Path(shutil.copytree(trained, tmp_path / "parser"))


@pytest.fixture
def generated(monkeypatch):
    """The texts that reach the model."""
    texts, generate = [], AmrlibParser._generate
    monkeypatch.setattr(AmrlibParser, "_generate", lambda self, new: texts.extend(new) or generate(self, new))
    return texts


def edit_config(folder, **changes):
    (folder / "config.json").write_text(
        json.dumps(json.loads((folder / "config.json").read_text()) | changes)
    )


def sentences(text, *graphs):
    return evocoref.load("en", graphs=graphs, write_graphs=True)(text).document.sentences


def aligned(sentence):
    return {
        node.concept: " ".join(sentence.words[i].form for i in node.words) for node in sentence.graph.nodes
    }


def test_sentences_get_aligned_amrs_unless_they_fail(folder):
    too_long = f"Nadia sold her bike {'and a bike ' * LONGEST}today."
    first, second, *failed = sentences(
        f"Nadia sold her bike. Omar thanked her. Cats purr. {too_long}", f"amrlib:{folder}"
    )
    assert aligned(first) == {"sell-01": "sold", "person": "", "name": "Nadia", "bike": "bike"}
    assert aligned(second) == {"thank-01": "thanked", "person": "", "name": "Omar", "she": "her"}
    assert [sentence.graph for sentence in failed] == [None, None]


def test_raw_text_becomes_one_merged_graph_and_failures_are_counted(cli, folder):
    done = cli("resolve", "--text", TEXT, "--lang", "en", "--graphs", "amrlib:parser", "--to", "penman")
    [graph] = penman.loads(done.out)
    concepts = {variable: concept for variable, _, concept in graph.instances()}
    assert sorted(concepts.values()).count("person") == 1
    assert {
        ("sell-01", ":ARG0", "person"),
        ("miss-01", ":ARG0", "person"),
        ("miss-01", ":ARG1", "bike"),
        ("walk", ":ARG0", "person"),
    } <= {(concepts[source], role, concepts[target]) for source, role, target in graph.edges()}
    assert graph.metadata["ud-derived"] == "3"
    assert "from --graphs: 2 of 3. Fell back to the UD-derived graph: 1." in done.err
    assert "reads no graphs" not in done.err


def test_a_sentence_is_parsed_once_for_each_model(folder, generated, own_cache):
    first = sentences(f"{TEXT} She misses it.", f"amrlib:{folder}")
    assert len(generated) == len(list(own_cache.glob("amrs/*/*"))) == 3
    assert sentences(f"{TEXT} She misses it.", f"amrlib:{folder.rename(folder.with_name('moved'))}") == first
    assert len(generated) == 3
    next(own_cache.glob("amrs/*/*")).write_text("[")
    assert sentences(f"{TEXT} She misses it.", f"amrlib:{folder.with_name('moved')}") == first
    assert len(generated) == 4
    edit_config(folder.with_name("moved"), dropout=0.1)
    sentences(TEXT, f"amrlib:{folder.with_name('moved')}")
    assert len(generated) == 7


def test_a_file_of_graphs_comes_before_the_parser(folder, generated, tmp_path):
    (tmp_path / "mine.amr").write_text("# ::tok She misses it .\n(l / long-02~e.1)\n")
    first, second = sentences(
        "Nadia sold her bike. She misses it.", f"amrlib:{folder}", tmp_path / "mine.amr"
    )
    assert (first.graph.nodes[0].concept, second.graph.nodes[0].concept) == ("sell-01", "long-02")
    assert generated == ["Nadia sold her bike."]


def test_only_english_reaches_the_parser(cli, folder, generated):
    posts = [
        {"id": "a", "lang": "es", "text": "Marta llegó."},
        {"id": "b", "lang": "en", "text": "She misses it."},
    ]
    Path("posts.json").write_text(json.dumps(posts))
    command = "resolve", "posts.json", "--model", "plain", "--graphs", "amrlib:parser", "--to", "penman"
    assert len(penman.loads(cli(*command).out)) == 2
    assert generated == ["She misses it."]
    assert "reads en, not es" in cli(*command, "--lang", "es").err


def test_a_folder_may_hold_safetensors_and_its_tokenizer(folder):
    task = json.loads((folder / "config.json").read_text())["task_specific_params"]["parse_amr"]
    shutil.copytree(task["model_name_or_path"], folder, dirs_exist_ok=True)
    transformers.AutoModelForSeq2SeqLM.from_pretrained(folder).save_pretrained(folder)
    (folder / "pytorch_model.bin").unlink()
    edit_config(
        folder, task_specific_params={"translation_amr_to_text": task | {"model_name_or_path": "/gone/x/y"}}
    )
    assert aligned(*sentences("She misses it.", f"amrlib:{folder}"))["miss-01"] == "misses"


class Touch:
    """Unpickling it makes a file."""

    def __reduce__(self):
        return open, ("ran", "w")


def test_no_code_in_a_folder_runs(cli, folder):
    (folder / "custom.py").write_text("open('ran', 'w')")
    meta = {"inference_module": "builtins", "inference_class": "open", "model_fn": "w"}
    (folder / "amrlib_meta.json").write_text(json.dumps(meta))
    edit_config(folder, auto_map={"AutoConfig": "custom.Config", "AutoModelForSeq2SeqLM": "custom.Model"})
    command = "resolve", "--text", TEXT, "--model", "en", "--graphs", "amrlib:parser", "--to", "penman"
    assert "sell-01" in cli(*command).out
    torch.save({"weights": Touch()}, folder / "pytorch_model.bin")
    assert "parser: the model cannot be loaded" in cli(*command).err
    edit_config(folder, model_type="custom")
    assert "parser: the model cannot be loaded" in cli(*command).err
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (shutil.rmtree, "parser: this is not a folder"),
        (lambda folder: (folder / "config.json").unlink(), "not an amrlib parser"),
        (lambda folder: edit_config(folder, task_specific_params=None), "not an amrlib parser"),
        (lambda folder: (folder / "pytorch_model.bin").write_bytes(b"PK"), "the model cannot be loaded"),
        (lambda folder: edit_config(folder, encoder_layers=2), "weights lack model.encoder.layers.1"),
        (lambda folder: (folder / "tokenizer.json").write_text("{"), "the tokenizer parser"),
    ],
)
def test_a_bad_folder_is_an_error(cli, folder, damage, message):
    damage(folder)
    done = cli("resolve", "--text", TEXT, "--model", "en", "--graphs", "amrlib:parser", "--to", "penman")
    assert (done.code, done.out) == (2, "")
    assert message in done.err


def test_the_values_of_the_flag(cli, folder):
    command = "resolve", "--text", TEXT, "--model", "en", "--to", "penman", "--graphs"
    assert "no graph parser 'spring'. Installed: amrlib" in cli(*command, "spring:parser").err
    assert "would be lost" in cli(*command, "amrlib:parser", "-o", "parser/config.json").err
    assert cli(*command, "amrlib:parser", "-o", "merged.amr").code == 0
    assert GraphSource.of("amrlib:~/model") == (Path.home() / "model", "amrlib")
    Path("amrlib:notes").touch()
    assert GraphSource.of("amrlib:notes") == (Path("amrlib:notes"), "")


def test_a_model_is_evolved_resumed_and_evaluated_on_the_parsers_graphs(cli, folder, generated, monkeypatch):
    design = LinkingDesign(
        "sentence-transformers/all-MiniLM-L6-v2", 1, 8, width=8, pair_width=8, folds=2, epochs=1
    )
    monkeypatch.setattr(evocoref_amr.text, "linking_design", lambda lang: design)
    labelled = "[Nadia]{1} sold [[her]{1} bike]{2}. [She]{1} misses [it]{2}."
    endings = [MALFORMED.replace("she", "[she]{1}"), "Omar thanked [her]{1}.", "Cats purr.", ""]
    posts = [{"id": n, "lang": "en", "text": f"{labelled} {ending}"} for n, ending in enumerate(endings)]
    Path("gold.jsonl").write_text("\n".join(map(json.dumps, posts)))
    graphs, counts = ("--graphs", "amrlib:parser"), "9 of 11. Fell back to the UD-derived graph: 2."

    done = cli(
        "evolve", "gold.jsonl", "--heuristics", "hybrid-vgae", *graphs, "--generations", 1, "--out", "run"
    )
    assert done.code == 0 and counts in done.err and "reads no graphs" not in done.err, done.err
    done = cli("evaluate", "gold.jsonl", "--model", "run", *graphs)
    assert done.code == 0 and counts in done.err and "reads no graphs" not in done.err, done.err

    def votes(**settings):
        result = evocoref.load("run", **settings)("Nadia sold her bike. She misses it.")
        return [result.probabilities(mention) for mention in result.mentions]

    assert votes(graphs="amrlib:parser") != votes()
    monkeypatch.chdir("run")
    done = cli("evolve", "--resume", "--generations", 2, "--out", ".")
    assert done.code == 0 and counts in done.err, done.err
    assert len(generated) == len(AMRS) + 1
