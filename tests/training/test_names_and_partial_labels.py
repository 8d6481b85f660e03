"""Evolving for the names score, and learning from partial labels."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import evocoref
from evocoref import registry, scoring
from evocoref.evolution import Labelled, evaluate, fit_gradient
from evocoref.model import Model
from evocoref.resolving.voter import Voter
from evocoref.scoring.evaluation import judged
from evocoref.training.corpus import labelled, load_gold
from evocoref.training.datasets.bundled import bundled_parses
from evocoref.training.genes import bounds
from evocoref.training.plan import make_plan, set_up
from evocoref.training.privacy import PrivateWords, personal_words
from evocoref.voting.ballots import snap

LABELS = Path(__file__).parents[2] / "experiments" / "labels"
QUICK = {"lang": "en", "heuristics": "full", "population": 8, "generations": 4}


def real_threads(shared, lang, count):
    export, labels = shared / "corpora" / f"{lang}_posts" / "threads.jsonl.gz", f"{lang}_posts-dev.jsonl"
    return load_gold([export, LABELS / labels], lang, entities=True)[:count]


def voter_of(model):
    return Voter(registry.language(model.lang), model.vote_set(), first_pass=model.first_pass)


def brackets(folder, *texts):
    path = folder / "labels.jsonl"
    path.write_text("".join(json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(texts)))
    return path


@pytest.mark.parametrize("lang", ["en", "es"])
@pytest.mark.parametrize("labels", ["whole", "partial"])
def test_the_names_fitness_is_the_resolvers_names_score(lang, labels, request, tmp_path):
    if labels == "whole":
        gold = load_gold([bundled_parses(lang)], lang, entities=True)
    else:
        gold = real_threads(request.getfixturevalue("shared"), lang, 10 if lang == "en" else 150)
    model = Model.load(lang)
    data = labelled(gold, voter_of(model))
    shipped = np.array([model.weights.get(gene, 0.0) for gene in data.ballots.genes])
    chromosomes = [shipped, snap(shipped + np.random.default_rng(0).normal(0, 0.05, len(shipped)))]
    scores = []
    for weights in chromosomes:
        changed = model.weights | dict(zip(data.ballots.genes, weights.tolist(), strict=True))
        replace(model, weights=changed).save(tmp_path / "model.json")
        results = evocoref.load(tmp_path).pipe(gold)
        scores.append(scoring.score(zip(gold, (result.document for result in results), strict=True)).names.f1)
    # A list and its first item share a head. Fitness pairs all mentions with the gold, and the score only
    # those in chains, so the two can differ by an anaphor.
    assert evaluate(data, np.array(chromosomes), "names") == pytest.approx(scores, abs=0.3)
    assert 30 < scores[0] != scores[1]


@pytest.mark.parametrize(("lang", "least"), [("en", 60), ("es", 45.5)])
def test_the_shipped_models_keep_their_names_score_on_real_replies(shared, cli, lang, least):
    files = shared / "corpora" / f"{lang}_posts" / "threads.jsonl.gz", LABELS / f"{lang}_posts-dev.jsonl"
    assert json.loads(cli("evaluate", *files, "--model", lang, "--json").out)["names"]["f1"] >= least


@pytest.mark.parametrize(("corpus", "least"), [("en_posts", 77), ("es_posts", 61)])
def test_the_default_keeps_its_names_score_on_real_replies(shared, corpus, least):
    files = shared / "corpora" / corpus / "threads.jsonl.gz", LABELS / f"{corpus}-dev.jsonl"
    gold = list(evocoref.read_documents(files, gold=True))[:: 1 if corpus == "en_posts" else 3]
    pairs = judged(evocoref.load(lang=corpus[:2]), gold)
    assert scoring.score((key, result.document) for key, result in pairs).names.f1 >= least


def test_the_committed_labels_hold_no_text_and_no_thread_is_in_both_splits():
    threads = {}
    for path in LABELS.glob("*.jsonl"):
        header, *records = map(json.loads, path.read_text().splitlines())
        assert header["labelled_by"] == "a language model"
        for record in records:
            assert record.keys() <= {"thread", "anaphors", "names", "members", "kind"}
            assert record.get("kind") in (None, "no anaphor", "speaker or addressee")
        threads[path.stem] = {record["thread"] for record in records}
    trained = [name for name in threads if name.endswith("-train")]
    assert len(trained) == len(threads) - len(trained) - 2  # a source of each language is all dev
    for name in trained:
        assert threads[name].isdisjoint(threads[name.replace("-train", "-dev")])


def test_scales_evolve_on_top_of_the_fit_alike_on_any_workers(tmp_path):
    run = evocoref.evolve(fitness="names", out=tmp_path / "one", **QUICK)
    assert run.record["genes"] > 1000 and len(run.weights) == run.record["genes"]
    assert run.history[-1].best >= run.history[0].best > 60
    assert run.model.first_pass and run.model.calibration and run.model == Model.load(run.folder)
    assert "Names" in (run.folder / "report.html").read_text("utf-8")
    two = evocoref.evolve(fitness="names", out=tmp_path / "two", jobs=2, backend="processes", **QUICK)
    assert two.weights == run.weights

    evocoref.evolve(fitness="names", out=tmp_path / "broken", **QUICK | {"generations": 2})
    assert evocoref.evolve(out=tmp_path / "broken", resume=True, generations=4).weights == run.weights


def test_a_chromosome_of_scales_scores_as_the_weights_that_it_stands_for():
    plan = make_plan(QUICK | {"fitness": "balanced"})
    fitted = plan.starting_weights()
    genome = plan.genome(fitted)
    assert len(genome.start) < 200 and (genome.weights(genome.start) == fitted).all()
    chromosome = snap(np.random.default_rng(0).uniform(*genome.bounds))
    folded, plain, start = (
        evaluate(data, weights, "balanced")[0]
        for data, weights in (
            (genome.train, chromosome),
            (plan.train, genome.weights(chromosome)),
            (plan.train, fitted),
        )
    )
    assert folded == pytest.approx(plain, abs=0.3) and start > plain + 2


def test_a_missing_mark_teaches_no_link_only_in_whole_labels(tmp_path):
    gold = load_gold([brackets(tmp_path, *["[Anna]{1} fed the dog. [She]{1} loves it."] * 9)], "en")
    voter = Voter(registry.language("en"), registry.vote_set("en", "full"))

    def against_linking_it(documents):
        data = labelled(documents, voter)
        genes = data.ballots.genes
        weights = fit_gradient(data, *bounds(genes, voter.votes), start=np.zeros(len(genes)))
        return weights[genes.index("new_by_type[it]")]

    assert against_linking_it(gold) > 0
    assert against_linking_it([replace(document, partial=True) for document in gold]) == 0


def test_the_partial_flag_reaches_evaluate(cli, tmp_path):
    path = brackets(tmp_path, "[Anna]{1} fed the dog. [She]{1} loves the dog.")
    whole, partial = (
        json.loads(cli("evaluate", path, "--model", "en", "--json", *flags).out)["conll"]
        for flags in ([], ["--partial", path])
    )
    assert whole < partial == 100


def test_a_weight_of_zero_leaves_a_file_out_of_the_fit(tmp_path):
    wrong = brackets(tmp_path, *["[Anna]{1} fed the dog. She loves [it]{1}."] * 30)
    base = QUICK | {"dev": bundled_parses("en"), "corpus": [bundled_parses("en"), wrong]}

    def fitted(**settings):
        setup = set_up(base | settings)
        plan = setup.plan(setup.training_data())
        return dict(zip(plan.train.ballots.genes, plan.starting_weights(), strict=True))["new_by_type[he]"]

    without = fitted(corpus=bundled_parses("en"))
    assert fitted(weight=f"{wrong}=0") == pytest.approx(without, abs=0.005)
    assert fitted(weight=f"{wrong}=3") > fitted() > without + 0.005


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--weight", "labels.jsonl"], "a file and a number"),
        (["--weight", "other.jsonl=2"], "other.jsonl"),
        (["--partial", "other.jsonl"], "other.jsonl"),
        (["--chromosome", "all"], "weights, scales"),
        (["--chromosome", "scales"], "needs weights to scale"),
        (["--fitness", "names"], "Choose another --fitness"),
    ],
)
def test_a_slip_in_the_flags_is_named(cli, tmp_path, flags, cause):
    brackets(tmp_path, "[The dog]{1} ran. [The dog]{1} sat.")
    Path("other.jsonl").write_text("")
    done = cli("evolve", "labels.jsonl", "--lang", "en", *flags)
    assert done.code == 2 and cause in " ".join(done.err.split())


def test_no_gene_is_named_after_a_handle_or_a_person(tmp_path):
    text = "@zed_k9 [Maria Lopez]{1} met the mayor. [She]{1} likes maria and @zed_k9."
    gold = load_gold([brackets(tmp_path, *[text] * 8)], "en", entities=True)
    voter = Voter(registry.language("en"), registry.vote_set("en", "full"))
    data = labelled(gold, voter)
    genes = ["word[maria]", "word[yes,@zed_k9]", "word[Lopez,1]", "word[mayor]", data.ballots.genes[0]]
    kept = PrivateWords(gold, voter).removed_from(Labelled(data.ballots.with_genes(genes), data.answers))
    assert kept.ballots.genes == genes[3:]


@pytest.mark.parametrize("name", ["en", "es", "en-hybrid", "es-hybrid"])
def test_no_shipped_gene_holds_a_handle(name):
    model = Model.load(name)
    assert not [gene for gene in [*model.weights, *model.first_pass] if re.search(r"\B@\w|\bu/\w", gene)]


def test_an_author_who_is_called_without_a_sign_is_a_person(tmp_path):
    posts = [
        {"id": "1", "author": "zed_k9", "text": "[The disk]{1} is full"},
        {"id": "2", "parent": "1", "author": "bo", "text": "zed_k9 empty [it]{1}"},
    ]
    (tmp_path / "chat.jsonl").write_text("\n".join(map(json.dumps, posts)))
    assert personal_words(load_gold([tmp_path / "chat.jsonl"], "en", entities=True)) == {"zed_k9"}
