"""Sets who wrote or said each mention, and whom "I", "you" and "@name" stand for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from evocoref.document import Document, Post
from evocoref.linguistics.quoted_lines import QuotedLines
from evocoref.linguistics.text_profile import NOWHERE, TextProfile
from evocoref.linguistics.tree import Tree, fold
from evocoref.linguistics.wording import is_handle, name_parts

_OPENING, _CLOSING, _STRAIGHT = ("“", "«", "``", "„"), ("”", "»", "''"), '"'
_LONGEST_QUOTATION = 200  # words; a longer one is taken to have lost its closing mark
_WRITER, _READER = "(writer)", "(reader)"


@dataclass
class _Quotation:
    start: int
    end: int
    first_sentence: int
    last_sentence: int
    voice: int = NOWHERE  # the position of the phrase that names its speaker


def describe_speakers(profiles: Sequence[TextProfile], trees: Sequence[Tree], document: Document) -> None:
    authors = [_account(post.author) if post.author else _WRITER for post in document.posts]
    accounts = _accounts(document.posts)
    addressees = _addressees(document, trees, authors, accounts)
    names = {
        author: frozenset(name_parts(f"{post.author} {post.author_name or ''}"))
        for author, post in zip(authors, document.posts, strict=True)
        if post.author
    }
    quotations = _quotations(trees)
    _find_voices(quotations, profiles)
    inside = {
        position: quotation for quotation in quotations for position in range(quotation.start, quotation.end)
    }
    dialogue, quoted_lines = len(set(authors)) > 1, QuotedLines(document)
    for profile in profiles:
        tree = trees[profile.mention.sentence]
        post = tree.sentence.post
        profile.dialogue = dialogue
        profile.opens_post = tree.index == 0 or trees[tree.index - 1].sentence.post != post
        profile.speaker, addressee = authors[post], addressees[post]
        word = tree.words[max(min(profile.start - tree.offset, len(tree.words) - 1), 0)]
        if line := quoted_lines.at(post, word.start):
            start, source = line
            profile.speaker = f"(line {post} {start})" if source is None else authors[source]
            addressee = f"(hearer of {profile.speaker})" if source is None else addressees[source]
        if quotation := inside.get(profile.start):
            profile.quoted, profile.voice = True, quotation.voice
            speaker_at = quotation.start if quotation.voice == NOWHERE else quotation.voice
            profile.speaker = f"(quotation {speaker_at})"
            addressee = f"(hearer of {profile.speaker})"
        if profile.type == "first":
            profile.referent = profile.speaker
        elif profile.type == "second":
            profile.referent = addressee
        elif profile.type == "name" and is_handle(form := tree.words[profile.mention.head].form):
            profile.referent = accounts.get(_account(form), _account(form))
        profile.referent_names = names.get(profile.referent, frozenset())


def _account(handle: str) -> str:
    return fold(handle).removeprefix("/").removeprefix("u/").removeprefix("@")


def _accounts(posts: Sequence[Post]) -> dict[str, str]:
    """Map each handle to its author. "@ana" is "ana@host.social" unless another author has that name."""
    authors = [_account(post.author) for post in posts if post.author]
    local = {author.partition("@")[0]: author for author in authors}
    return _display_names(posts) | local | {author: author for author in authors}


def _display_names(posts: Sequence[Post]) -> dict[str, str]:
    """Map the first word of a display name to its author, where posts use it so: "@Odile Varn"."""
    names = {
        (tuple(re.findall(r"\w+", fold(post.author_name))[:2]), _account(post.author))
        for post in posts
        if post.author and post.author_name
    }
    calls = (re.findall(r"@(\w+)(?=[^\w@]+(\w+))?", fold(post.text)) for post in posts if names)
    called = {words[:length] for found in calls for words in found for length in (1, 2)}
    found: dict[str, set[str]] = {}
    for words, author in names:
        if words in called:
            found.setdefault(words[0], set()).add(author)
    return {word: authors.pop() for word, authors in found.items() if len(authors) == 1}


def _addressees(
    document: Document, trees: Sequence[Tree], authors: Sequence[str], accounts: dict[str, str]
) -> list[str]:
    """Whom each post addresses: the author that it answers, unless it opens with other people's handles."""
    openers: dict[int, list[str]] = {}
    for tree in trees:
        if tree.sentence.post not in openers:
            handles = openers[tree.sentence.post] = []
            for word in tree.words:
                if not is_handle(word.form) or word.deprel.startswith("nsubj"):
                    break
                handles.append(accounts.get(_account(word.form), _account(word.form)))
    numbers = {post.id: number for number, post in enumerate(document.posts)}
    addressees: list[str] = []
    for number, post in enumerate(document.posts):
        parent = numbers.get(post.parent or post.quoted or "", number)
        answered = _READER
        if parent < number:
            answered = addressees[parent] if authors[parent] == authors[number] else authors[parent]
        handles = openers.get(number, [])
        addressee = handles[0] if handles and answered not in handles else answered
        addressees.append(_account(post.addressee) if post.addressee else addressee)
    return addressees


def _quotations(trees: Sequence[Tree]) -> list[_Quotation]:
    found = []
    opened: tuple[int, Tree] | None = None
    for tree in trees:
        if opened and opened[1].sentence.post != tree.sentence.post:
            opened = None
        for i, form in enumerate(tree.forms):
            if form != _STRAIGHT and form not in _OPENING and form not in _CLOSING:
                continue
            word, position = tree.words[i], tree.offset + i
            # A straight quotation mark touches the next word if it opens, and the last if it closes.
            touches_previous = i > 0 and tree.words[i - 1].end == word.start
            touches_next = i + 1 < len(tree.words) and tree.words[i + 1].start == word.end
            if form in _OPENING or (
                form == _STRAIGHT and not touches_previous and (touches_next or not opened)
            ):
                opened = position, tree
            elif opened:
                if position - opened[0] <= _LONGEST_QUOTATION:
                    found.append(_Quotation(opened[0], position, opened[1].index, tree.index))
                opened = None
    return found


def _find_voices(quotations: Sequence[_Quotation], profiles: Sequence[TextProfile]) -> None:
    """Set each quotation's speaker: the nearest subject of a saying verb in its first or last sentence."""
    reporters: dict[int, list[TextProfile]] = {}
    for profile in profiles:
        if profile.reports:
            reporters.setdefault(profile.mention.sentence, []).append(profile)
    previous = None
    for quotation in quotations:
        near = reporters.get(quotation.first_sentence, []) + reporters.get(quotation.last_sentence, [])
        distances = [
            (max(quotation.start - reporter.governor, reporter.governor - quotation.end), reporter.position)
            for reporter in near
        ]
        if outside := [pair for pair in distances if pair[0] > 0]:
            quotation.voice = min(outside)[1]
        elif previous and 1 < quotation.start - previous.end < 12:  # "...," she said. "..."
            quotation.voice = previous.voice
        previous = quotation
