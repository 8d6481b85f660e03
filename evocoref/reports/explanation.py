"""Why each link was made: the votes that add up to its score, and the runners-up."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any

from evocoref.document import Chain, Document, Mention
from evocoref.errors import EvocorefError
from evocoref.formats.writers.records import json_line, mention_record, shown
from evocoref.resolution import Decision, Option, Resolution, Vote
from evocoref.runtime.terminal import printable

TOP_VOTES = 8
NEAR_TIE = 0.6  # a near tie is a rival with at least this share of the chosen chain's probability
MENTION_WIDTH = 60  # the most characters of a mention to show


def write_explanations(
    resolutions: Iterable[Resolution],
    file: IO[str],
    to: str = "text",
    unlinked: bool = False,
    all_votes: bool = False,
) -> None:
    """Explain each link, and with `unlinked` each mention that was left alone too.

    Text sums the smaller votes on one line unless `all_votes` is set. JSON lists every vote.
    """
    if to not in ("text", "json"):
        raise EvocorefError(f"there is no explanation format {to!r}: choose text or json")
    for number, resolution in enumerate(resolutions):
        document, decisions = resolution.document, resolution.explain(unlinked)
        if to == "json":
            links = [_decision_record(resolution, decision) for decision in decisions]
            file.write(json_line({"id": document.id, "lang": document.lang, "links": links}))
            continue
        file.write(
            "\n" * bool(number) + printable(f"Document {document.id}{'' if decisions else ': no links'}\n")
        )
        for decision in decisions:
            lines = list(_lines(resolution, decision, all_votes))
            if chain := _rated_chain(resolution, decision.mention):
                lines.append(f"  {_how_sure(chain, decision.mention)}")
            file.write(printable("\n" + "\n".join(lines) + "\n"))


def _rated_chain(resolution: Resolution, mention: Mention) -> Chain | None:
    """Return a mention's chain, or None if it has none or the chain stores no confidence for it."""
    chain = resolution.chain_of.get(mention)
    return chain if chain and mention in chain.confidences else None


def _how_sure(chain: Chain, mention: Mention) -> str:
    sure = chain.confidences[mention]
    if not sure and chain.named_by is None:
        return "nothing in its chain names it"
    return f'{sure:.0%} sure of the name "{chain.label}"' + ", too little to rewrite it" * (
        mention in chain.doubtful
    )


def _largest_first(votes: Iterable[Vote]) -> list[Vote]:
    return sorted(votes, key=lambda vote: -abs(vote.score))


def _note_on(resolution: Resolution, decision: Decision, chances: Mapping[Mention | None, float]) -> str:
    """Return the decision's note or, without one, a remark if another chain or no antecedent nearly won."""
    chosen, chains = decision.chosen.antecedent, resolution.chain_of
    if decision.note or not chances:
        return decision.note
    chain = chains.get(chosen) if chosen else None
    agreeing = {chosen, *(option for option in chances if option and chain and chains.get(option) is chain)}
    winning = sum(chance for option, chance in chances.items() if option in agreeing)
    chance, rival = max(
        ((chance, option) for option, chance in chances.items() if option not in agreeing),
        key=lambda pair: pair[0],
        default=(0.0, None),
    )
    return f"a near tie with {_placed(resolution.document, rival)}" if chance >= NEAR_TIE * winning else ""


def _decision_record(resolution: Resolution, decision: Decision) -> dict[str, Any]:
    document, chances = resolution.document, decision.probabilities
    chain = _rated_chain(resolution, decision.mention)

    def record(option: Option) -> dict[str, Any]:
        votes = _largest_first(option.votes)
        return {
            "antecedent": mention_record(document, option.antecedent) if option.antecedent else None,
            "score": option.score,
            "probability": round(chances[option.antecedent], 4) if chances else None,
            "votes": [vote._asdict() | {"phrase": resolution.in_words(vote.gene)} for vote in votes],
        }

    return {
        "mention": mention_record(document, decision.mention),
        **record(decision.chosen),
        "runners_up": list(map(record, decision.runners_up)),
        "note": _note_on(resolution, decision, chances),
        "label": chain and chain.label,
        "confidence": chain and chain.confidences[decision.mention],
    }


def _lines(resolution: Resolution, decision: Decision, all_votes: bool) -> Iterator[str]:
    document, chosen, chances = resolution.document, decision.chosen, decision.probabilities

    def line(vote: Vote) -> str:
        phrase = resolution.in_words(vote.gene)
        return (
            f"{vote.score:+8.3f}  {phrase}  ({vote.gene})" if phrase else f"{vote.score:+8.3f}  {vote.gene}"
        )

    def likely(option: Option) -> str:
        return f", {chances[option.antecedent]:.0%} likely" if chances else ""

    yield f"{_placed(document, decision.mention)} -> {_placed(document, chosen.antecedent)}{likely(chosen)}"
    votes = _largest_first(chosen.votes)
    rest = votes[TOP_VOTES:] if not all_votes and len(votes) > TOP_VOTES + 1 else []
    yield from (f"  {line(vote)}" for vote in votes[: len(votes) - len(rest)])
    if rest:
        yield f"  {sum(vote.score for vote in rest):+8.3f}  {len(rest)} other votes"
    yield f"  = {chosen.score:6.3f}  score"
    for option in decision.runners_up:
        yield f"  runner-up {option.score:7.3f}  {_placed(document, option.antecedent)}{likely(option)}"
        if all_votes:
            yield from (f"    {line(vote)}" for vote in _largest_first(option.votes))
        elif option.antecedent and chosen.antecedent and (loss := _greatest_loss(resolution, option, chosen)):
            yield f"    loses most {loss}"
    if note := _note_on(resolution, decision, chances):
        yield f"  note: {note}"


def _greatest_loss(resolution: Resolution, option: Option, chosen: Option) -> str:
    """Describe the vote that puts a candidate furthest behind the chosen one."""
    gaps: dict[str, float] = defaultdict(float)
    for sign, votes in ((1, option.votes), (-1, chosen.votes)):
        for gene, score in votes:
            gaps[gene] += sign * score
    worst = min(gaps, key=gaps.__getitem__, default="")
    if not worst or round(gaps[worst], 3) >= 0:
        return ""
    how = "because" if worst in dict(option.votes) else "for lack of this:"
    return f"({gaps[worst]:.3f}) {how} {resolution.in_words(worst) or worst}"


def _placed(document: Document, mention: Mention | None) -> str:
    if mention is None:
        return "no antecedent"
    text = shown(document, mention, MENTION_WIDTH)
    place = (
        f"post {document.post_of(mention).id}"
        if len(document.posts) > 1
        else f"sentence {mention.sentence + 1}"
    )
    return f'"{text}" ({place})'
