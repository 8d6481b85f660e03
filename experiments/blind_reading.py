"""Test whether a reader can tell, from a rule's sentence alone, which pairs of mentions it fires on.

python experiments/blind_reading.py sheet MODEL SHEET KEY
python experiments/blind_reading.py score KEY ANSWERS

The sheet has the 20 rules that are worth most and fire in the openings of dev documents, each with ten pairs.
It fires on four to six of them, and each other pair fails exactly one of its conditions. The key is what the
program does, so a parser's mistake counts against the sentence. The sheet quotes real posts: never commit it.
"""

import argparse
import json
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
from conversations import dev_sets
from numpy.typing import NDArray
from real_corpora import print_table

from evocoref import Document
from evocoref.document import Mention
from evocoref.formats.writers.records import shown
from evocoref.model import Model
from evocoref.resolving.linker import VoteLinker
from evocoref.resolving.voter import Voter
from evocoref.rules.rule import Rule
from evocoref.rules.sentences import sentence
from evocoref.voting.ballots import Ballots

RULES, PAIRS = 20, 10
PASS_MARK = 8  # of the pairs. Guessing reaches it one time in eighteen.
MOST_WORDS = 90  # of a document's opening, all of which is shown
DOCUMENTS = 150  # of each dev set
INSTRUCTIONS = f"""\
# Blind reading

Each section has one rule of a coreference resolver, and {PAIRS} pairs of mentions. The earlier mention, the
antecedent, is marked «so». The later one, the anaphor, is marked ⟦so⟧. ∅ marks a dropped subject.

For each pair, say whether it meets all the rule's conditions: Y or N. Whether the rule prefers or avoids such
links does not matter, and nor does whether the two really corefer. Each text is shown whole.

Write a file with one line for each rule, such as `7: YNNYYNYNNY`.
"""


class Pair(NamedTuple):
    document: int
    antecedent: Mention
    anaphor: Mention


def opening(document: Document) -> Document:
    """The first few sentences of a document, as a document of their own."""
    totals = accumulate(len(s.words) for s in document.sentences)
    sentences = document.sentences[: max(sum(total <= MOST_WORDS for total in totals), 1)]
    *posts, last = document.posts[: sentences[-1].post + 1]
    posts.append(replace(last, text=last.text[: sentences[-1].words[-1].end]))
    return replace(document, posts=posts, sentences=sentences)


def marked(document: Document, pair: Pair) -> Iterator[str]:
    """Each post as a line, with the two mentions marked."""
    numbers = {post.id: number for number, post in enumerate(document.posts, 1)}
    for number, post in enumerate(document.posts, 1):
        marks = []
        for mention, (opener, closer) in ((pair.antecedent, "«»"), (pair.anaphor, "⟦⟧")):
            if document.post_of(mention) is post:
                start, end = document.span(mention)
                whole = [(start, 1, f"{opener}∅{closer} ")]
                marks += [(start, 2, opener), (end, 0, closer)] if mention.words else whole
        text = post.text
        for place, _, mark in sorted(marks, reverse=True):
            text = text[:place] + mark + text[place:]
        label = f"Post {number}" + f" by {post.author}" * bool(post.author)
        label += f", replying to {numbers[post.parent]}" if post.parent in numbers else ""
        yield (f"{label}: " if len(document.posts) > 1 else "") + " ".join(text.split())


def with_each_condition(model: Model, names: Sequence[str]) -> Model:
    """Add each condition of some rules as a rule without a weight, so that its votes are cast too."""
    parts = {
        f"{name}_part_{number}": Rule((condition,), model.rules[name].second_pass)
        for name in names
        for number, condition in enumerate(model.rules[name].conditions)
    }
    weights = dict(model.weights) | dict.fromkeys(parts, 0.0)
    return replace(model, rules=dict(model.rules) | parts, votes=[*model.votes, *parts], weights=weights)


def conditions_met(ballots: Ballots, name: str, count: int) -> NDArray:
    """A row for each condition of a rule, and a column for each link."""
    met = np.zeros((count, len(ballots.antecedents)), bool)
    for column in ballots.links:
        if found := re.fullmatch(rf"{name}_part_(\d)", column.name):
            met[int(found[1])] = (column.values != 0)[column.codes]
    return met


def drawn(met: NDArray, documents: NDArray, rng: random.Random) -> list[int]:
    """Links that meet every condition, and links that fail one, each condition in turn. No document twice."""
    firing = rng.randint(4, 6)
    misses = [~row & (met.sum(axis=0) == len(met) - 1) for row in met]
    misses = [miss for miss in misses if miss.any()]
    links: list[int] = []
    for number in range(PAIRS):
        wanted = met.all(axis=0) if number < firing else misses[number % len(misses)]
        unseen = wanted & ~np.isin(documents, documents[links])
        links.append(int(rng.choice(np.flatnonzero(unseen if unseen.any() else wanted))))
    return rng.sample(links, PAIRS)


def write_sheet(name: str, sheet: Path, key: Path, seed: int) -> None:
    model, rng = Model.load(name), random.Random(seed)
    names = [name for name, rule in model.rules.items() if rule.conditions]  # `discover` sorts them by worth
    votes = with_each_condition(model, names[: 2 * RULES]).vote_set()
    sentences = {
        h.name: sentence(model.weights[h.name], h.description) for h in votes.heuristics if h.name in names
    }
    lengths = [len(text.split()) for text in sentences.values()]
    print(
        f"{len(lengths)} rules with conditions: a median of {median(lengths):g} words, at most {max(lengths)}"
    )
    sets = ([d for d in found if d.sentences] for found in dev_sets(model.lang).values())
    documents = [opening(d) for found in sets for d in rng.sample(found, min(len(found), DOCUMENTS))]

    first = VoteLinker(replace(model, weights=model.first_pass_weights), Voter(model.language(), votes))
    second = VoteLinker(model, replace(first.voter, first_pass=model.first_pass_weights))
    voted = {False: first.vote(documents), True: second.vote(documents)}
    first_chains = [result.document.chains for result in first.decode(voted[False])]
    lines = [INSTRUCTIONS]
    answers: dict[int, dict[str, str]] = {}
    for rule_name in names[: 2 * RULES]:
        if (number := len(answers) + 1) > RULES:
            break
        rule = model.rules[rule_name]
        graph, ballots = voted[rule.second_pass]
        assert ballots
        anaphors = np.repeat(np.arange(ballots.mention_count), np.diff(ballots.offsets))
        owners = np.searchsorted(graph.starts, anaphors, "right") - 1
        met = conditions_met(ballots, rule_name, len(rule.conditions))
        if not met.all(axis=0).any():
            print(f"{rule_name} fires in none of these openings, so the next rule takes its place")
            continue
        links = drawn(met, owners, rng)
        fires = "".join("NY"[int(met[:, link].all())] for link in links)
        answers[number] = {"rule": rule_name, "sentence": sentences[rule_name], "fires": fires}
        lines.append(f"## Rule {number}\n\n**{sentences[rule_name]}**\n")
        for place, link in enumerate(links, 1):
            ends = (graph.profiles[end].mention for end in (ballots.antecedents[link], anaphors[link]))
            pair = Pair(int(owners[link]), *ends)
            document = graph.documents[pair.document]
            lines += [f"Pair {number}.{place}", *(f"    {line}" for line in marked(document, pair))]
            if any(condition.feature.startswith("chain.") for condition in rule.conditions):
                chains = (c.mentions for c in first_chains[pair.document] if pair.antecedent in c.mentions)
                chain = [m for m in next(chains, [pair.antecedent]) if m.order < pair.anaphor.order]
                lines.append(
                    f"    The antecedent's chain so far: {'; '.join(shown(document, m) for m in chain)}"
                )
            lines.append("")
    sheet.write_text("\n".join(lines), "utf-8")
    key.write_text(json.dumps(answers, indent=1, ensure_ascii=False), "utf-8")


def score(key: Path, answers: Path) -> None:
    rules = json.loads(key.read_text("utf-8"))
    lines = re.findall(r"^(\d+):([YN ]+)$", answers.read_text("utf-8").upper(), re.MULTILINE)
    given = {number: letters.replace(" ", "") for number, letters in lines}
    if faulty := [number for number in rules if len(given.get(number, "")) != PAIRS]:
        raise SystemExit(f"{answers} needs {PAIRS} letters, Y or N, for these rules: {', '.join(faulty)}")
    right = {
        n: sum(a == b for a, b in zip(given[n], rule["fires"], strict=True)) for n, rule in rules.items()
    }
    print_table(["Rule", "Right", "Sentence"], ([n, str(right[n]), rules[n]["sentence"]] for n in rules))
    print(f"\nPairs right: {sum(right.values())} of {PAIRS * len(rules)}")
    for mark in range(PASS_MARK, PAIRS + 1):
        passed = sum(count >= mark for count in right.values())
        print(f"Rules with {mark} or more right: {passed} of {len(rules)}")


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    commands = arguments.add_subparsers(dest="command", required=True)
    making, scoring = commands.add_parser("sheet"), commands.add_parser("score")
    making.add_argument("model")
    making.add_argument("sheet", type=Path)
    making.add_argument("key", type=Path)
    making.add_argument("--seed", type=int, default=0)
    scoring.add_argument("key", type=Path)
    scoring.add_argument("answers", type=Path)
    options = arguments.parse_args()
    if options.command == "sheet":
        write_sheet(options.model, options.sheet, options.key, options.seed)
    else:
        score(options.key, options.answers)


if __name__ == "__main__":
    main()
