"""Rules in plain English: as a sentence, and as the statement about one link that an explanation shows."""

import re
from collections.abc import Sequence
from itertools import takewhile

from evocoref.rules.condition import Condition
from evocoref.rules.feature import BLANK, NO, YES, Feature
from evocoref.voting.phrases import denied, listed, statement

_VERBS = (" is ", " are ", " has ")
_SUBJECT = re.compile(r"the (?:anaphor|candidate) (?=is |has |does )")
_LIST_OPENERS = ("of", "with", "in", "by")  # a list may share its words up to one of these
_ANAPHOR, _CANDIDATE = "the anaphor", "the candidate"
_NOUN_PHRASE = re.compile(r"that is ((?:an?|the) .*)")
_SIMPLE_NOUN = re.compile(r"an? ((?:(?! or an? ).)*)")
_ADJECTIVE = re.compile(r"that is (not (?!in))?([\w-]+)")  # but not "non-inanimate"
_PLACE = re.compile(r"that is ((?:in|inside|at|more|further|modified) .*)")

# How to state a count. "#" is its bounds, and [one|several] agrees with them. Then come 0, and 1 or more.
_COUNTS: dict[str, tuple[str, ...]] = {
    "sentences_back": (
        "{} is # [sentence|sentences] back",
        "{} is in the same sentence",
        "{} is in an earlier sentence",
    ),
    "posts_back": ("{} is # [post|posts] back", "{} is in the same post", "{} is in an earlier post"),
    "mentions_back": ("{} is # [mention|mentions] back",),
    "pair.words_between": (
        "they are # [word|words] apart",
        "no word separates them",
        "some word separates them",
    ),
    "length": ("{} has # [word|words]", "{} is dropped", "{} is overt"),
    "lemma_seen": (
        "the head word of {} occurred # [time|times] before",
        "the head word of {} is new",
        "the head word of {} occurred before",
    ),
    "posts_naming": (
        "the noun or name of {} occurs in # [post|posts]",
        "{} is not a referring noun or name",
        "{} is a referring noun or name",
    ),
    "place_in_post": (
        "{} follows # [mention|mentions] in its post",
        "{} is its post's first mention",
        "{} is not its post's first mention",
    ),
    "lemma_count": ("the head word of {} occurs # [time|times] in all",),
    "chain.size": ("the candidate's chain has # [mention|mentions]",),
    "chain.subjects": (
        "the candidate's chain has # [subject|subjects]",
        "the candidate's chain has no subject",
        "the candidate's chain has a subject",
    ),
    "chain.pronouns": (
        "the candidate's chain has # other [pronoun|pronouns]",
        "the candidate's chain has no other pronoun",
        "the candidate's chain has another pronoun",
    ),
    **{
        f"pair.nearer_{name}": (
            f"# [{one} intervenes|{several} intervene]",
            f"no {one} intervenes",
            f"some {one} intervenes",
        )
        for name, one, several in (
            ("agreeing", "agreeing mention", "agreeing mentions"),
            ("subjects", "agreeing subject", "agreeing subjects"),
            ("pronouns", "agreeing pronoun", "agreeing pronouns"),
            ("matches", "use of the anaphor's noun", "uses of the anaphor's noun"),
            ("names", "name of the anaphor's class", "names of the anaphor's class"),
        )
    },
}


def sentence(weight: float, link: str) -> str:
    """A rule's sentence, from its weight and its `linking`."""
    return f"{'Avoid' if weight < 0 else 'Prefer'} {link}."


def linking(conditions: Sequence[tuple[Condition, Feature]]) -> str:
    """The links that a rule votes on: "linking a name to a subject if they clash in number"."""
    clauses: dict[str, list[tuple[str, bool]]] = {_ANAPHOR: [], _CANDIDATE: []}
    rest = []
    for condition, feature in conditions:
        text = described(condition, feature)
        for mention, found in clauses.items():
            if relative := _relative_clause(text, mention):
                found.append((relative, len(condition.values) > 1))
                break
        else:
            rest.append(text)
    anaphor = _noun_phrase(clauses[_ANAPHOR], "anaphor")
    candidate = _noun_phrase(clauses[_CANDIDATE], "antecedent")
    if of_both := [text.removeprefix("they ") for text in rest if text.startswith("they ")]:
        rest = [f"they {_all_of(of_both)}", *(text for text in rest if not text.startswith("they "))]
    condition_text = _all_of(rest)
    if anaphor:
        pair = f"{anaphor} to {candidate or ('an antecedent' if rest else 'anything')}"
    elif candidate:
        pair, condition_text = f"to {candidate}", re.sub("^they ", "the two ", condition_text)
    else:
        pair = "two mentions" if rest else "by default"
    pair = re.sub(', (as in ".*?")', r" (\1)", pair)
    return f"linking {pair}{' if ' * bool(rest)}{condition_text}".replace(_CANDIDATE, "the antecedent")


def words_added(condition: Condition, feature: Feature) -> int:
    """About how many words a condition adds to a sentence, which states its subject only once."""
    return len(_SUBJECT.sub("", described(condition, feature), 1).split()) + (not feature.subject)


def _relative_clause(text: str, mention: str) -> str:
    """Turn a statement about one mention into "that ..." or "whose ...". Empty if that cannot be done."""
    # The candidate comes later in the sentence, so a clause on the anaphor cannot refer to it.
    if text.count(mention) != 1 or (mention == _ANAPHOR and _CANDIDATE in text) or "they " in text:
        return ""
    if found := re.fullmatch(rf"{mention}('s)? (.*)", text):
        return f"{'whose' if found[1] else 'that'} {found[2]}"
    found = re.fullmatch(rf"the ((?:\w+ ){{1,2}})of {mention} (.*)", text)
    return f"whose {found[1]}{found[2]}" if found else ""


def _noun_phrase(clauses: Sequence[tuple[str, bool]], default: str) -> str:
    """A mention's relative clauses, each marked if it lists alternatives, as one phrase: "a plural name"."""
    if not clauses:
        return ""
    noun, rest = f"an {default}", [text for text, _ in clauses]
    for text, is_list in clauses:
        # After "a name or a pronoun", or "a clitic that doubles a name", a clause covers the last noun.
        ends_in_other_noun = is_list or text.count("that ") > 1
        if (found := _NOUN_PHRASE.fullmatch(text)) and not (ends_in_other_noun and len(clauses) > 1):
            noun = found[1]
            rest.remove(text)
            break
    for text in list(rest):
        if (found := _ADJECTIVE.fullmatch(text)) and (simple := _SIMPLE_NOUN.fullmatch(noun)):
            adjective = "non-" * bool(found[1]) + found[2]
            noun = f"{'an' if adjective[0] in 'aeiou' else 'a'} {adjective} {simple[1]}"
            rest.remove(text)
    if len(rest) == 1 and (found := _PLACE.fullmatch(rest[0])):
        return f"{noun} {found[1]}"
    rest.sort(key=lambda text: text.startswith("whose"))
    return f"{noun} {_all_of([*rest[:1], *(text.removeprefix('that ') for text in rest[1:])])}".strip()


def _all_of(parts: Sequence[str]) -> str:
    if len(parts) < 3 and not any(" and " in part for part in parts[:-1]):
        return " and ".join(parts)
    return f"{', '.join(parts[:-1])}, and {parts[-1]}"


def clause(conditions: Sequence[tuple[Condition, Feature]]) -> str:
    """What must hold for a rule to vote: "the anaphor is a name, and they do not clash in number"."""
    return joined([described(condition, feature) for condition, feature in conditions]) or "any link is made"


def joined(parts: Sequence[str]) -> str:
    parts = _with_shared_subjects(parts)
    if len(parts) < 2:
        return "".join(parts)
    separator = "; " if any(", " in part or " and " in part for part in parts) else ", "
    return f"{separator.join(parts[:-1])}{separator}and {parts[-1]}"


def _with_shared_subjects(parts: Sequence[str]) -> list[str]:
    """State the subject once for clauses in a row: "the anaphor is a name and is a subject"."""
    shared: list[str] = []
    for part in parts:
        found, last = _SUBJECT.match(part), shared[-1] if shared else ""
        if found and last.startswith(found[0]) and _SUBJECT.match(last) and "," not in last:
            shared[-1] += f" and {part[found.end() :]}"
        else:
            shared.append(part)
    return shared


def described(condition: Condition, feature: Feature) -> str:
    declared, values, negated = feature.declared, condition.values, condition.negated
    phrase = declared.describe(feature.subject)
    if not values:
        return _counted(condition, feature)
    if declared.kind == "number":
        return f"{phrase} is {'not ' * negated}{listed(values, 'or')}"
    if declared.kind != "label":
        if {YES, NO} <= set(values):
            return "never" if negated else "in any case"
        values, negated = (YES,), negated != (NO in values)
    # Labels that have a denial of their own, such as "none", cannot share a verb with the others.
    apart = [value for value in values if value in feature.denials or value == BLANK]
    parts = _merged([_statement(feature, value) for value in values if value not in apart], negated)
    for value in apart:
        plain = _statement(feature, value)
        parts.append(feature.denials.get(value, denied(plain)) if negated else plain)
    if negated or len(parts) == 1:
        return listed(_with_shared_subjects(parts), "and")
    return f"either {listed(parts, 'or')}"


def _statement(feature: Feature, value: str) -> str:
    declared = feature.declared
    label = "" if value == BLANK and BLANK not in declared.values else value
    return statement(feature.name.rpartition(".")[2], declared, feature.subject, label)


def _merged(statements: Sequence[str], negated: bool) -> list[str]:
    """Merge statements with the same subject and verb: "X is a subject or an object"."""
    groups: dict[str, list[str]] = {}
    for text in statements:
        ends = [text.rindex(verb) + len(verb) for verb in _VERBS if verb in text.partition('"')[0]]
        groups.setdefault(text[: min(ends, default=len(text))], []).append(text)
    parts = []
    for opening, group in groups.items():
        if len(group) == 1:
            parts.append(denied(group[0]) if negated else group[0])
        elif negated:
            parts.append(f"{opening}neither {listed([text[len(opening) :] for text in group], 'nor')}")
        else:
            columns = zip(*(text.split(" ")[:-1] for text in group), strict=False)
            words = [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]
            while words[-1] not in _LIST_OPENERS and len(" ".join(words)) >= len(opening):
                words.pop()
            shared = " ".join(words) + " "
            parts.append(shared + listed([text[len(shared) :] for text in group], "or"))
    return parts


def _counted(condition: Condition, feature: Feature) -> str:
    if feature.key not in _COUNTS:
        return f"{feature.declared.describe(feature.subject)} is {_bounds(condition)}"
    text, *ends = _COUNTS[feature.key]
    if ends and condition.most == 0:
        text = ends[0]
    elif ends and (condition.least, condition.most) == (1, None):
        text = ends[1]
    bounds = _bounds(condition)
    text = re.sub(r"\[(.*)\|(.*)]", r"\1" if bounds.split()[-1] == "1" else r"\2", text)
    return text.replace("#", bounds).format(feature.subject)


def _bounds(condition: Condition) -> str:
    least, most = condition.least, condition.most
    if least is None:
        return f"at most {most}" if most else "0"
    if most is None:
        return f"more than {least - 1}" if condition.is_above_round else f"at least {least}"
    if condition.is_above_round:
        return f"over {least - 1} and up to {most}"
    return f"{least}" if least == most else f"from {least} to {most}"
