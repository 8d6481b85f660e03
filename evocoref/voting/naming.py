"""Chooses the mention that names a chain, and computes how likely that name is for the other mentions.

The resolver runs these loops on lists, and the fitness kernel compiles them for arrays, so the two agree.
"""

from typing import Any, NamedTuple

LEAST_PROBABILITY = 0.001  # less probable edges are ignored
MOST_WORDINGS = 8  # the most names that are compared for one chain, which keeps the cost linear
OTHER_MENTION = 0.02  # a mention's weight in the choice of label, where one that needs a name weighs 1


class Naming(NamedTuple):
    """The inputs, as lists or arrays. Mention m has the edges from `offsets[m]` to `offsets[m + 1]`."""

    wordings: Any  # equal for mentions that read as the same name; 0 for a pronoun
    merits: Any  # how well it would serve as a label; 0 if not at all
    needs_name: Any  # whether the mention is a third-person anaphor
    offsets: Any
    antecedents: Any  # of each edge
    probabilities: Any  # of each edge


def follow_links(naming: Naming, chains: Any, members: Any, source: int, chances: Any) -> None:
    """Write in `chances` how likely each member of a chain is to refer to `source`, or to one worded like it.

    Probabilities multiply along the links, and add up over paths. `chains` has each mention's chain.
    """
    wordings, _, _, offsets, antecedents, probabilities = naming
    wording, chain = wordings[source], chains[source]
    for mention in members:
        chances[mention] = 0.0
    # First the mentions that the source itself refers back to, as when a name follows "a man".
    chances[source] = 1.0
    for mention in members[::-1]:
        if chances[mention] > 0:
            for edge in range(offsets[mention], offsets[mention + 1]):
                if chains[antecedents[edge]] == chain:
                    chances[antecedents[edge]] += chances[mention] * probabilities[edge]
    for mention in members:
        total = 0.0
        for edge in range(offsets[mention], offsets[mention + 1]):
            antecedent = antecedents[edge]
            if chains[antecedent] == chain:
                total += probabilities[edge] * chances[antecedent]
            elif wording != 0 and wordings[antecedent] == wording:
                total += probabilities[edge]
        alike = wording != 0 and wordings[mention] == wording
        chances[mention] = 1.0 if alike else max(total, chances[mention])


def choose_label(naming: Naming, chains: Any, members: Any, chances: Any) -> int:
    """The member that names a chain, or -1. It maximises its merit times its probability for the others.

    The probability keeps a good name with one doubtful link from labelling pronouns that mean something else.
    """
    wordings, merits, needs_name = naming.wordings, naming.merits, naming.needs_name
    rivals = [members[0] for _ in range(0)]  # an empty list, written so that Numba can infer its type
    for mention in members:
        if merits[mention] > 0:
            place, weakest = len(rivals), 0
            for index in range(len(rivals)):
                if wordings[rivals[index]] == wordings[mention]:
                    place = index
                if merits[rivals[index]] <= merits[rivals[weakest]]:
                    weakest = index
            if place == MOST_WORDINGS:
                place = weakest
            if place == len(rivals):
                rivals.append(mention)
            elif merits[mention] > merits[rivals[place]]:
                rivals[place] = mention
    if len(rivals) < 2:
        return rivals[0] if len(rivals) else -1
    best, best_support = -1, 0.0
    for rival in rivals:
        follow_links(naming, chains, members, rival, chances)
        support = 0.0
        for mention in members:
            support += chances[mention] * (1.0 if needs_name[mention] else OTHER_MENTION)
        # Rounded, so that a tie goes to the earlier mention on every machine.
        support = int(support * merits[rival] * 1e6) + 1.0
        if support > best_support:
            best, best_support = rival, support
    return best
