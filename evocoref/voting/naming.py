"""Which mention names a chain, and how likely that name is for each of the others.

The resolver runs these loops on lists, and the fitness kernel compiles them for arrays, so both choose alike.
"""

from typing import Any, NamedTuple

LEAST_PROBABILITY = 0.001  # of an edge that is followed
MOST_WORDINGS = 8  # that compete to name one chain, which keeps the cost linear
OTHER_MENTION = 0.02  # what a mention's say in the label weighs, beside that of one that needs a name


class Naming(NamedTuple):
    """Lists or arrays. The first three have a row a mention, and `offsets` leads to the rows of its edges."""

    wordings: Any  # equal for mentions that read as the same name; 0 for a pronoun
    merits: Any  # how well it would serve as a label; 0 if not at all
    needs_name: Any
    offsets: Any
    antecedents: Any
    probabilities: Any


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
    """The member that names a chain, or -1: that whose merit, times its chance for the others, is greatest.

    So a doubtful link to a fine name does not take a run of pronouns from the phrase that they surely mean.
    """
    wordings, merits, needs_name = naming.wordings, naming.merits, naming.needs_name
    rivals = [members[0] for _ in range(0)]  # an empty list whose type the compiler can tell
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
