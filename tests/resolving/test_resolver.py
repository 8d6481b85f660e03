import gzip
import pickle
import re
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

import evocoref
from evocoref import registry, scoring
from evocoref.evolution import evaluate
from evocoref.model import Model
from evocoref.reports.breakdown import by_kind
from evocoref.resolving.voter import Voter
from evocoref.scoring.evaluation import judged
from evocoref.training.corpus import labelled, load_gold
from evocoref.training.datasets.bundled import bundled_parses, bundled_threads


def chains(result):
    return [[result.document.text(mention) for mention in chain.mentions] for chain in result.chains]


def threads(count):
    return list(islice(evocoref.read_documents(bundled_threads("es"), gold=True), count))


def test_a_text_gives_chains_resolved_text_and_reasons():
    result = evocoref.load("en")("Nadia came. She was tired.")
    assert chains(result) == [["Nadia", "She"]]
    assert (result.chains[0].label, result.resolved) == ("Nadia", "Nadia came. Nadia was tired.")
    [decision] = result.explain()
    assert result.document.text(decision.chosen.antecedent) == "Nadia"


@pytest.mark.parametrize("text", ["", " \n", "🎉", "https://example.org", "Yes.", "Rain"])
def test_texts_with_one_mention_or_none(text):
    result = evocoref.load("en")(text)
    assert (result.chains, result.resolved, result.explain()) == ([], text, [])


def test_votes_add_up_and_no_runner_up_is_better():
    decisions = [d for r in evocoref.load("es").pipe(threads(10)) for d in r.explain(unlinked=True)]
    assert len(decisions) > 200
    for decision in decisions:
        for option in (decision.chosen, *decision.runners_up):
            assert sum(vote.score for vote in option.votes) == pytest.approx(option.score)
        assert decision.note or all(other.score <= decision.chosen.score for other in decision.runners_up)


def test_a_thread_is_resolved_alike_alone_or_in_a_batch():
    resolver, documents = evocoref.load("es"), threads(12)
    assert [r.links for r in resolver.pipe(documents)] == [resolver(document).links for document in documents]


@pytest.mark.parametrize("backend", ["processes", "dask"])
def test_workers_give_the_same_chains_and_reasons(backend, monkeypatch):
    monkeypatch.setattr("evocoref.resolving.batches.BATCH_CHARACTERS", 1500)
    resolver, documents = evocoref.load("es"), threads(8)
    here, there = list(resolver.pipe(documents)), list(resolver.pipe(documents, jobs=2, backend=backend))
    assert [(r.chains, r.resolved, r.explain()) for r in there] == [
        (r.chains, r.resolved, r.explain()) for r in here
    ]


def test_votes_can_be_decoded_again_with_other_weights():
    linker, documents = evocoref.load("es").models.linker("es"), threads(3)
    other = replace(
        linker, model=replace(linker.model, weights={g: -w for g, w in linker.model.weights.items()})
    )
    voted = linker.vote(documents)
    first, second = linker.decode(voted), other.decode(voted)
    assert first == linker.pipe(documents) != second == other.pipe(documents)


def test_a_resolver_survives_pickling():
    resolver = pickle.loads(pickle.dumps(evocoref.load("en")))
    assert chains(resolver("Nadia locked her bike.")) == [["Nadia", "her"]]


def test_each_thread_goes_to_its_own_language():
    resolver = evocoref.load("plain")
    posts = [
        {"id": "1", "text": "Nadia came. She was tired.", "lang": "en"},
        {"id": "2", "text": "Uwe kam. Er war müde.", "lang": "de"},
        {"id": "3", "text": "Marta llegó. Estaba cansada.", "lang": "es"},
    ]
    assert [r.resolved for r in resolver.pipe([posts])] == [
        "Nadia came. Nadia was tired.",
        "Uwe kam. Er war müde.",
        "Marta llegó. Marta estaba cansada.",
    ]
    assert resolver.passed_through == {"de": 1}
    with pytest.raises(evocoref.EvocorefError, match="3 threads"):
        resolver(posts)


def test_wrong_language_tags_can_be_overruled():
    post = [{"text": "Nadia came. She was tired.", "lang": "de"}]
    assert chains(evocoref.load("en")(post)) == []
    assert chains(evocoref.load("en", force_lang=True)(post)) == [["Nadia", "She"]]


@pytest.mark.parametrize(("corpus", "lang"), [("en_gum", "en"), ("es_ancora", "es")])
def test_gold_labels_never_reach_prediction(shared, tmp_path, corpus, lang):
    text = gzip.decompress((shared / "corpora" / corpus / "dev.conllu.gz").read_bytes()).decode()
    text = "# newdoc".join(text.split("# newdoc")[:4])
    bare = re.sub(r"(?m)^\d+\.\d+\t.*\n", "", re.sub(r"Entity=[^|\n]*", "Gone=Yes", text))
    found = []
    for name, content in (("labelled.conllu", text), ("bare.conllu", bare)):
        (tmp_path / name).write_text(content, "utf-8")
        documents = list(evocoref.read_documents([tmp_path / name]))
        assert all(bool(document.chains) == (content is text) for document in documents)
        found.append([result.chains for result in evocoref.load(lang).pipe(documents)])
    assert found[0] == found[1]
    assert all(found[0])


def test_the_resolver_and_the_kernel_choose_alike():
    """With the paper's votes no guard intervenes, so fitness is the link F1 of what `resolve` gives."""
    from evocoref.resolving.linker import VoteLinker

    gold = load_gold([bundled_parses("en")])[:40]
    voter = Voter(registry.language("en"), registry.vote_set("en", "paper"))
    data = labelled(gold, voter, cache=False)
    # Coarse weights, so that ties are common.
    for weights in np.random.default_rng(0).integers(0, 5, (5, 11)) / 4 * np.repeat([1, -1], [6, 5]):
        model = Model("en", "paper", dict(zip(data.ballots.genes, weights, strict=True)))
        results = VoteLinker(model, voter).pipe(gold)
        kinds = by_kind(zip(gold, results, strict=True)).kinds.values()
        total = sum(metric.key_total + metric.response_total for metric in kinds)
        assert evaluate(data, weights)[0] == pytest.approx(200 * sum(m.right for m in kinds) / total, abs=0.5)


@pytest.mark.parametrize(
    ("corpus", "model", "reparse", "documented"),
    [("en_gum", "en", False, 67.0), ("en_gum", "en", True, 64.3), ("es_ancora", "es", False, 65.3)],
)
def test_the_shipped_models_keep_their_scores_on_dev(shared, corpus, model, reparse, documented):
    assert f"| {documented} |" in (Path(__file__).parents[2] / "docs" / "results.md").read_text("utf-8")
    gold = evocoref.read_documents([shared / "corpora" / corpus / "dev.conllu.gz"], gold=True)
    pairs = judged(evocoref.load(model, reparse=reparse), gold)
    scores = scoring.score((key, result.document) for key, result in pairs)
    assert scores.conll == pytest.approx(documented, abs=0.3)  # parses differ a little between processors
