"""Sets the attributes of a mention's words: its head, modifiers, name and neighbours."""

import re

from evocoref.linguistics.lexicon import Lexicon
from evocoref.linguistics.text_profile import TextProfile
from evocoref.linguistics.tree import FUNCTION_WORDS, Tree, fold

_CORE = frozenset({"amod", "compound", "flat", "nummod"})
_CLAUSAL = frozenset({"acl", "advcl", "parataxis"})
_EXTENSIONS = {"acl": "clause", "nmod": "phrase", "appos": "apposition"}
_NAME_PARTS = re.compile(r"[A-ZÀ-Þ]?[a-zß-ÿ]+|[A-ZÀ-Þ]+(?![a-zß-ÿ])")


def name_parts(handle: str) -> list[str]:
    """The words in a handle or a speaker's name: "@lucia_r" and "LuciaR" both give lucia and r."""
    return [fold(part) for part in _NAME_PARTS.findall(handle)]


def is_handle(form: str) -> bool:
    return len(form) > 1 and form.startswith(("@", "u/", "/u/"))


def is_tag(form: str) -> bool:
    """Whether a word is a handle or a hashtag."""
    return is_handle(form) or form.startswith("#")


def describe_wording(profile: TextProfile, tree: Tree, lexicon: Lexicon) -> None:
    head, span = profile.mention.head, profile.mention.words
    zero = profile.mention.zero
    first, last = (zero.after, zero.after - 1) if zero else (span[0], span[-1])
    profile.before, profile.after = _neighbour(tree, first - 1), _neighbour(tree, last + 1)
    profile.start, profile.end = tree.offset + first, tree.offset + last
    if zero:
        return
    profile.length = len(span)
    profile.word = fold(tree.forms[head])
    if profile.kind not in ("name", "noun"):
        profile.text = profile.core = profile.lemma = profile.word
        return
    profile.spelling = tree.forms[head] if profile.kind == "name" else tree.lemma(head)
    profile.text = " ".join(
        fold(tree.forms[i]) for i in span if tree.words[i].upos not in ("DET", "PUNCT", "PART")
    )
    core = _describe_modifiers(profile, tree, first, last)
    profile.core = " ".join(fold(tree.forms[i]) for i in core)
    if profile.kind == "name":
        _describe_name(profile, tree, core, lexicon)
    profile.contrasting = any(tree.lemma(i) in lexicon.words("contrasting") for i in tree.children[head])
    profile.lemma = fold(profile.spelling)
    profile.own_words = profile.names or frozenset((profile.lemma,))


def _neighbour(tree: Tree, i: int) -> str:
    if not 0 <= i < len(tree.words):
        return "edge"
    return tree.forms[i] if tree.words[i].upos in FUNCTION_WORDS else tree.words[i].upos


def _describe_modifiers(profile: TextProfile, tree: Tree, first: int, last: int) -> list[int]:
    """Set the attributes of the head's dependents. Return the head with its adjectives and name parts."""
    head, words = profile.mention.head, tree.words
    core, others = [head], []
    if tree.relations[head] == "flat":  # a name inside a name: its words all depend on the outer head
        return list(profile.mention.words)
    for parent in core:
        for child in tree.children[parent]:
            relation = tree.relations[child]
            if not first <= child <= last:
                continue
            if relation == "flat" and "(" in tree.forms[parent:child]:
                others.append(child)
            elif relation in _CORE or words[child].deprel == "nmod:desc":
                core.append(child)
            elif parent != head:
                others.append(child)
            elif words[child].deprel == "nmod:poss" or "Poss" in words[child].feats:
                profile.owner = fold(tree.lemma(child))
            elif relation == "det":
                profile.determiner = profile.determiner or tree.forms[child]
            else:
                profile.extension = profile.extension or _EXTENSIONS.get(relation, "")
                if relation == "nmod":
                    profile.complement = profile.complement or fold(tree.lemma(child))
                if relation not in _CLAUSAL:
                    others.append(child)
    for parent in others:
        others += [child for child in tree.children[parent] if tree.relations[child] not in _CLAUSAL]
    if content := [i for i in core[1:] + others if words[i].upos not in FUNCTION_WORDS]:
        profile.modifiers = frozenset(fold(tree.lemma(i)) for i in content)
        profile.adjectives = frozenset(fold(tree.lemma(i)) for i in core[1:])
        profile.inner_names = frozenset(fold(tree.forms[i]) for i in content if words[i].upos == "PROPN")
        profile.numbers = frozenset(tree.forms[i] for i in content if words[i].upos == "NUM")
    return sorted(core)


def _describe_name(profile: TextProfile, tree: Tree, core: list[int], lexicon: Lexicon) -> None:
    head = tree.words[profile.mention.head]
    if is_handle(head.form):
        parts = name_parts(head.form)
    elif head.form.startswith("#"):
        parts = fold(head.norm or head.form[1:]).split()
        profile.text = profile.core = " ".join(parts)
        profile.modifiers = frozenset(parts)
    else:
        titles = lexicon.words("titles")
        named = [i for i in core if tree.words[i].upos not in FUNCTION_WORDS]
        named = [
            i for i in named if tree.words[i].upos == "PROPN" or tree.words[i].form[:1].isupper()
        ] or named
        named = [i for i in named if tree.forms[i].rstrip(".") not in titles] or named
        parts = [fold(tree.forms[i]).replace(".", "") for i in named]
        capitals = [
            tree.words[i].form[:1]
            for i in profile.mention.words
            if tree.words[i].upos in ("PROPN", "ADJ") and "(" not in tree.forms[profile.mention.head : i]
        ]
        if head.form.isupper() and len(parts) == 1:
            profile.initials = parts[0]
        elif len(capitals) > 1:
            profile.initials = fold("".join(filter(str.isupper, capitals)))
    if parts:
        profile.names, profile.surname = frozenset(parts), parts[-1]
        profile.first_name = parts[0]
