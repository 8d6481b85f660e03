"""`discover` as a user runs it, and what takes its run folder."""

import gzip
import json
import shutil
from pathlib import Path

import pytest
from markupsafe import escape

import evocoref
from evocoref.model import Model
from evocoref.reports.rule_rows import LinkExcerpt
from evocoref.training.datasets.bundled import bundled_parses
from evocoref.training.discovery.passes import RuleSearch
from evocoref.training.discovery.settings import DiscoverySettings

QUICK = {"lang": "en", "rules": 8, "chain_rules": 2, "population": 12, "generations": 3}
STORED = Path(__file__).parents[1] / "data" / "version-2" / "discovery"
OWN = """from evocoref.voting import heuristic
@heuristic
def odd(anaphor, candidate):
    "The two are it and the lamp."
    return (anaphor.word == "it") & (candidate.word == "lamp")
"""


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    text = gzip.decompress(bundled_parses("en").read_bytes()).decode()
    path = tmp_path_factory.mktemp("corpus") / "corpus.conllu"
    path.write_text("# newdoc".join(text.split("# newdoc")[:41]), "utf-8")
    return path


@pytest.fixture(scope="module")
def found(corpus):
    return evocoref.discover(corpus, out=corpus.parent / "run", **QUICK)


def content(model):
    return model.rules, model.weights, model.first_pass


def test_the_run_has_a_weight_a_rule_and_a_text_file_that_is_the_same_model(found):
    stored = json.loads((found.folder / "model.json").read_text("utf-8"))
    assert stored["weights"].keys() == stored["rules"].keys() and 3 < len(stored["rules"]) <= 8
    assert content(Model.load(found.folder / "rules.txt")) == content(Model.load(found.folder))
    assert found.scores["rules"].conll > 50
    assert [row.worth for row in found.rules] == sorted((row.worth for row in found.rules), reverse=True)
    report = (found.folder / "report.html").read_text("utf-8")
    assert all(row.name in report for row in found.rules)
    assert list(stored["rules"]) == [row.name for row in found.rules]


def test_each_rule_has_its_sentence_above_it_and_an_example_with_both_mentions(found):
    text, report = ((found.folder / name).read_text("utf-8") for name in ("rules.txt", "report.html"))
    for row in found.rules:
        assert row.sentence.startswith("Avoid " if row.weight < 0 else "Prefer ")
        assert f"# {row.sentence}\n{row.name}: " in text
        assert all(
            f"<mark>{escape(end)}</mark>" in report for end in (row.example.candidate, row.example.anaphor)
        )


@pytest.mark.parametrize(
    ("texts", "shown"),
    [
        (["Nadia locked her bike."], "[Nadia] locked [her] bike."),
        (["Nadia came home.", "And she left."], "[Nadia] came home. … And [she] left."),
    ],
)
def test_an_example_is_one_line_within_a_post_or_across_two(texts, shown):
    posts = [
        {"id": str(n), "parent": str(n - 1) if n else None, "text": text} for n, text in enumerate(texts)
    ]
    result = evocoref.load("en")(posts)
    assert str(LinkExcerpt.of(result.document, *result.chains[0].mentions)) == shown


def test_the_resolver_links_as_the_search_did(corpus, found):
    [point] = [point for point in found.front if point.conditions == found.record["conditions"]]
    assert found.scores["rules"].conll == pytest.approx(point.held_out, abs=1.5)


def test_each_point_of_the_front_is_a_model(found):
    files = sorted((found.folder / "front").iterdir())
    assert sorted(len(Model.load(path).rules) for path in files) == sorted(len(p.rules) for p in found.front)
    assert [p.train for p in found.front] == sorted(p.train for p in found.front)


@pytest.mark.parametrize("backend", ["threads", "processes", "dask"])
def test_one_seed_gives_one_result_with_any_workers(corpus, found, tmp_path, backend):
    other = evocoref.discover(corpus, out=tmp_path, jobs=2, backend=backend, **QUICK)
    assert content(other.model) == content(found.model)


@pytest.mark.parametrize("stop", [2, 6])
def test_a_stopped_run_resumes_to_the_same_rules(corpus, found, tmp_path, stop):
    def interrupt(done, _planned, _point):
        if done == stop:
            raise KeyboardInterrupt

    assert evocoref.discover(corpus, out=tmp_path, on_round=interrupt, **QUICK).record["interrupted"]
    with pytest.raises(evocoref.InputError, match="--seed"):
        evocoref.discover(out=tmp_path, resume=True, seed=1)
    assert content(evocoref.discover(out=tmp_path, resume=True).model) == content(found.model)


def test_a_finished_run_gives_any_point(cli, found):
    shutil.copytree(found.folder, "run")
    done = cli("discover", "--out", "run", "--resume", "--take", 3)
    assert done.code == 0 and "Round" not in done.err and len(Model.load("run").weights) <= 3


def test_evolve_weighs_edited_rules_again(cli, corpus, found):
    shutil.copytree(found.folder, "run")
    text = Path("run/rules.txt").read_text("utf-8")
    Path("run/rules.txt").write_text(
        text.replace("\n\n", "\nmine: +0.5 if pair.number is differ\n", 1), "utf-8"
    )
    done = cli("evolve", corpus, "--init", "run/rules.txt", "--pull", 0, "--generations", 2, "--out", "again")
    assert done.code == 0 and "Gradient fit" in done.out and "evolution gave" in done.out
    model = Model.load("again/rules.txt")
    assert model.rules.keys() == {"mine", *found.model.rules}
    assert model.weights["mine"] < 0.1  # other rules reward agreement, so this one need only lose its weight


def lamps():
    """The shipped model takes the subject. Here "it" is always the lamp, wherever that stands."""
    things = ["box", "car", "door", "phone", "chair", "truck", "book", "table", "bike", "window"]
    for number, thing in enumerate(things * 10):
        nouns = [f"the {thing}", "[the lamp]{1}"][:: 1 if number % 4 else -1]
        text = f"Yesterday {nouns[0]} hit {nouns[1]}. [It]{{1}} is old."
        yield json.dumps({"id": str(number), "text": text}) + "\n"


def test_init_finds_the_rule_that_a_model_lacks(cli):
    Path("lamps.jsonl").write_text("".join(lamps()))
    found = evocoref.discover("lamps.jsonl", init="en", rules=3, out="run")
    assert Model.load("en").weights.items() < found.model.weights.items()
    assert found.scores["rules"].conll == 100 > found.scores["init"].conll + 10

    done = cli("compare", "en", "run", "lamps.jsonl", "--json")
    result = json.loads(done.out)
    scores = result["scores"]["conll"]
    assert 0 < scores["low"] < scores["difference"] < scores["high"]
    assert {(change["outcome"], change["second"]) for change in result["changes"]} == {("mended", "the lamp")}
    assert "[It]" in cli("compare", "en", "run", "lamps.jsonl").out
    same = json.loads(cli("compare", "en", "en", "lamps.jsonl", "--json").out)
    assert same["changes"] == [] and same["scores"]["conll"]["high"] == 0


def test_a_heuristic_of_ones_own_becomes_a_condition_or_heads_the_table(cli):
    Path("lamps.jsonl").write_text("".join(lamps()))
    Path("own.py").write_text(OWN)
    flags = "lamps.jsonl", "--lang", "en", "--add", "own.py"
    assert cli("discover", *flags, "--rules", 3, "--out", "run").code == 0
    assert "own.odd" in Path("run/rules.txt").read_text("utf-8")
    assert "--add" in cli("evaluate", "lamps.jsonl", "--model", "run").err
    assert json.loads(cli("evaluate", *flags, "--model", "run", "--json").out)["conll"] == 100

    assert "no weight for odd" in " ".join(cli("evaluate", *flags, "--model", "en").err.split())
    out = cli("evolve", *flags, "--generations", 30).out
    assert out.index("odd: The two") < out.index("Worth is") < out.index("recency")


def test_a_value_that_is_not_declared_is_left_out_of_the_search(tmp_path):
    text = gzip.decompress(bundled_parses("es").read_bytes()).decode()
    (tmp_path / "odd.conllu").write_text(text.replace("\texpl:pv\t", "\tdep\t"), "utf-8")
    search = RuleSearch.of(DiscoverySettings.of({"corpus": tmp_path / "odd.conllu", "lang": "es"}))
    [labels] = [v.labels for v in search.problems(search.base)[0].values if v.name == "anaphor.pattern"]
    assert labels[0] == "" and "object" in labels and "se dep" not in labels


@pytest.mark.parametrize(("flag", "votes"), [("--events", "event-rules"), ("--no-events", "rules")])
def test_a_flag_decides_whether_verbs_are_mentions(cli, corpus, flag, votes):
    assert cli("discover", corpus, "--lang", "en", "--rules", 2, flag, "--out", "run").code == 0
    assert Model.load("run").heuristics == votes


def test_a_stored_discovery_opens_whole(cli):
    shutil.copytree(STORED, "run")
    stored = json.loads(Path("run/model.json").read_text("utf-8"))
    for path in ("run", "run/rules.txt"):
        assert {name: rule.to_json() for name, rule in Model.load(path).rules.items()} == stored["rules"]
        assert evocoref.load(path)("Nadia locked her bike.").chains
    assert cli("discover", "--out", "run", "--resume").code == 0
    assert Model.load("run").weights == stored["weights"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--rules", "1"], "--rules must be a whole number from 2 up"),
        (["--sample", "5"], "--sample must be a whole number from 1000 up"),
        (["--pc", "2"], "--pc must be a probability"),
        (["--rules", "5", "--chain-rules", "5"], "--chain-rules must leave"),
        (["--resume"], "needs --out"),
        (["--lang", "amr"], "amr"),
    ],
)
def test_bad_settings_exit_2_and_leave_no_folder(cli, arguments, message):
    done = cli("discover", *arguments)
    assert done.code == 2 and message in " ".join(done.err.split()) and not Path("runs").exists()


@pytest.mark.parametrize("lang", ["en", "es"])
def test_the_shipped_rules_are_few_and_their_text_file_is_the_model(lang):
    model = Model.load(f"{lang}-rules")
    assert len(model.weights) == len(model.rules) <= 300
    assert content(Model.load(model.path.with_name("rules.txt"))) == content(model)


def test_a_kind_of_model_serves_each_language():
    texts = {"en": "Nadia locked her bike.", "es": "Marta llegó. Estaba cansada."}
    threads = ([{"id": "1", "text": text, "lang": lang}] for lang, text in texts.items())
    for result in evocoref.load("rules").pipe(threads):
        [decision] = result.explain()
        assert all(vote.gene.startswith("rule_") for vote in decision.chosen.votes)
