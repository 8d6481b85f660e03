"""The manual's examples run, and its links lead somewhere."""

import json
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = sorted(
    [
        *ROOT.glob("*.md"),
        *ROOT.glob("docs/*.md"),
        *ROOT.glob("corpora/*.md"),
        *ROOT.glob("plugins/**/*.md"),
        *ROOT.glob("experiments/**/*.md"),
    ]
)


def blocks(page, kind):
    return re.findall(rf"(?ms)^```{kind}\n(.*?)^```", page.read_text("utf-8"))


@pytest.fixture
def follow(cli):
    """Runs a page's `sh` blocks beside a copy of the examples, and gives each command with its result."""
    shutil.copytree(ROOT / "examples", "examples")

    def run(page):
        done = []
        for line in "".join(blocks(page, "sh")).splitlines():
            program, *arguments = shlex.split(line, comments=True)
            if program == "cp":
                shutil.copy(*arguments)
            else:
                assert program in ("evocoref", "./run")
                result = cli(*arguments)
                assert result.code == 0, (line, result.err)
                done.append((line, result.out))
        return done

    return run


def test_the_tutorial_shows_what_happens_and_retraining_learns_the_corrections(follow, cli):
    page = ROOT / "docs" / "tutorial.md"
    printed = "".join(out for _, out in follow(page)) + Path("posts.csv").read_text("utf-8")
    assert len(shown := blocks(page, "text")) == 3 and all(block in printed for block in shown)
    before, after = (
        json.loads(cli("evaluate", "examples/export.csv", "labels.jsonl", "--model", model, "--json").out)
        for model in ("es", "runs/mine")
    )
    assert after["names"]["f1"] > before["names"]["f1"]


def test_the_readme_shows_what_resolve_prints(follow):
    page = ROOT / "README.md"
    for (command, printed), change in zip(follow(page), blocks(page, "diff"), strict=True):
        written, resolved = (line[2:] for line in change.splitlines())
        assert written in command and resolved == printed.strip()


def test_the_plugin_guide_adds_a_gene(follow):
    follow(ROOT / "docs" / "plugins.md")
    assert "same_verb" in json.loads(Path("runs/mine/model.json").read_text())["weights"]


def test_the_plugin_guide_adds_a_language_with_its_rewriting(tmp_path):
    page = ROOT / "docs" / "plugins.md"
    for block in (*blocks(page, "toml"), *blocks(page, "python")):
        if named := re.match(r"# (\S+\.(?:py|toml))\n", block):
            (tmp_path / named[1]).parent.mkdir(exist_ok=True)
            (tmp_path / named[1]).write_text(block, "utf-8")
    [(group, entry)] = tomllib.loads((tmp_path / "pyproject.toml").read_text())["project"][
        "entry-points"
    ].items()
    (installed := tmp_path / "evocoref_nl-0.1.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: evocoref-nl\nVersion: 0.1\n")
    (installed / "entry_points.txt").write_text(f"[{group}]\nnl = {entry['nl']}\n")
    stories = (
        f"[{owner}]{{1}} ziet {other}. [{pronoun}]{{1}} {thing} is kapot."
        for owner, other, pronoun in (("Anna", "Jan", "Haar"), ("Pieter", "Marieke", "Zijn"))
        for thing in ("auto", "tas", "jas", "klok", "lamp")
    )
    (tmp_path / "train.jsonl").write_text("".join(json.dumps({"id": s, "text": s}) + "\n" for s in stories))

    def run(*arguments):
        command = [sys.executable, "-m", "evocoref", *arguments, "--lang", "nl"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    run("evolve", "train.jsonl", "--heuristics", "full", "--generations", "2", "--out", "runs/nl")
    (shipped := tmp_path / "evocoref_nl" / "models" / "nl").mkdir(parents=True)
    shutil.copy(tmp_path / "runs" / "nl" / "model.json", shipped)
    text = "Anna ziet Pieter. Haar fiets is kapot."
    assert "Anna's fiets" in run("resolve", "--min-confidence", "0", "--text", text)


def test_the_guide_to_parts_runs_its_commands(follow):
    *_, (_, swept), _, (_, taken) = follow(ROOT / "docs" / "your-own-parts.md")
    assert "differences.csv has all 3" in " ".join(swept.split()) and "3 (taken)" in taken


def test_the_rules_page_runs_and_its_file_is_a_model(follow, cli):
    page = ROOT / "docs" / "rules.md"
    assert "(rule_" in follow(page)[1][1]
    Path("mine.txt").write_text(blocks(page, "text")[0])
    done = cli("resolve", "--model", "mine.txt", "--min-confidence", 0, "--text", "Maria came. She waved.")
    assert "Maria waved" in done.out


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_python_examples_run(page, follow):
    source = "\n".join(blocks(page, "python"))
    exec(compile(source, str(page), "exec"), {"__name__": "example", "__file__": str(page)})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "", page.read_text("utf-8"))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]
