"""Why each link was made: the votes that add up to its score, and the runners-up."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import IO, Any

from evocoref.document import Chain, Document, Mention
from evocoref.errors import EvocorefError
from evocoref.formats.writers.records import json_line, mention_record, shown
from evocoref.resolution import Decision, Option, Resolution, Vote
from evocoref.runtime.terminal import printable

TOP_VOTES = 8
TOP_LOSSES = 3
WIDEST = 60  # characters of a mention


def write_explanations(
    resolutions: Iterable[Resolution],
    file: IO[str],
    to: str = "text",
    unlinked: bool = False,
    all_votes: bool = False,
) -> None:
    """Explain each link, and with `unlinked` each mention that was left alone too.

    Text sums the smaller votes on one line unless `all_votes` is set. JSON, a line a document, has them all.
    """
    if to not in ("text", "json"):
        raise EvocorefError(f"there is no explanation format {to!r}: choose text or json")
    for number, resolution in enumerate(resolutions):
        document, decisions = resolution.document, resolution.explain(unlinked)
        chains = {mention: chain for chain in resolution.chains for mention in chain.confidences}
        if to == "json":
            links = [_decision_record(document, own, chains.get(own.mention)) for own in decisions]
            file.write(json_line({"id": document.id, "lang": document.lang, "links": links}))
            continue
        file.write(
            "\n" * bool(number) + printable(f"Document {document.id}{'' if decisions else ': no links'}\n")
        )
        for decision in decisions:
            lines = list(_lines(document, decision, all_votes))
            if chain := chains.get(decision.mention):
                lines.append(f"  {how_sure(chain, decision.mention)}")
            file.write(printable("\n" + "\n".join(lines) + "\n"))


def how_sure(chain: Chain, mention: Mention) -> str:
    sure = chain.confidences[mention]
    if not sure and chain.named_by is None:
        return "nothing in its chain names it"
    return f'{sure:.0%} sure of the name "{chain.label}"' + ", too little to rewrite it" * (
        mention in chain.doubtful
    )


def _largest_first(votes: Iterable[Vote]) -> list[Vote]:
    return sorted(votes, key=lambda vote: -abs(vote.score))


def _decision_record(document: Document, decision: Decision, chain: Chain | None) -> dict[str, Any]:
    return {
        "mention": mention_record(document, decision.mention),
        **_option_record(document, decision.chosen),
        "runners_up": [_option_record(document, option) for option in decision.runners_up],
        "note": decision.note,
        "label": chain and chain.label,
        "confidence": chain and chain.confidences[decision.mention],
    }


def _option_record(document: Document, option: Option) -> dict[str, Any]:
    return {
        "antecedent": mention_record(document, option.antecedent) if option.antecedent else None,
        "score": option.score,
        "votes": [vote._asdict() for vote in _largest_first(option.votes)],
    }


def _lines(document: Document, decision: Decision, all_votes: bool) -> Iterator[str]:
    chosen = decision.chosen
    yield f"{_placed(document, decision.mention)} -> {_placed(document, chosen.antecedent)}"
    votes = _largest_first(chosen.votes)
    if not all_votes and len(votes) > TOP_VOTES + 1:
        rest = votes[TOP_VOTES:]
        votes[TOP_VOTES:] = [Vote(f"{len(rest)} other votes", sum(vote.score for vote in rest))]
    yield from (f"  {vote.score:+8.3f}  {vote.gene}" for vote in votes)
    yield f"  = {chosen.score:6.3f}  score"
    for option in decision.runners_up:
        yield f"  runner-up {option.score:7.3f}  {_placed(document, option.antecedent)}"
        if all_votes:
            yield from (f"    {vote.score:+8.3f}  {vote.gene}" for vote in _largest_first(option.votes))
        elif option.antecedent and chosen.antecedent and (losses := _losses(option, chosen)):
            yield f"    loses most on {losses}"
    if decision.note:
        yield f"  note: {decision.note}"


def _losses(option: Option, chosen: Option) -> str:
    """The heuristics that put a candidate furthest behind the chosen one."""
    gaps: dict[str, float] = defaultdict(float)
    for sign, votes in ((1, option.votes), (-1, chosen.votes)):
        for gene, score in votes:
            gaps[gene.partition("[")[0]] += sign * score
    worst = sorted(gaps, key=gaps.__getitem__)[:TOP_LOSSES]
    return ", ".join(f"{name} {gaps[name]:.3f}" for name in worst if round(gaps[name], 3) < 0)


def _placed(document: Document, mention: Mention | None) -> str:
    if mention is None:
        return "no antecedent"
    text = shown(document, mention, WIDEST)
    place = (
        f"post {document.post_of(mention).id}"
        if len(document.posts) > 1
        else f"sentence {mention.sentence + 1}"
    )
    return f'"{text}" ({place})'
