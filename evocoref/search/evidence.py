"""Find the words of one thread that name a thing or refer to it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from evocoref import registry
from evocoref.document import Chain, Document, Mention
from evocoref.formats.writers.records import shown
from evocoref.linguistics.tree import fold
from evocoref.linguistics.wording import is_tag
from evocoref.resolution import Resolution
from evocoref.resolving.namer import Namer
from evocoref.search.query import Query, Term, text_terms, word_terms

ALIAS_CONFIDENCE = 0.95  # about the share of joined spellings that are right, on the dev corpora
GENDERLESS_DISCOUNT = 0.6  # on dev replies, 4 in 10 such hits were right, at a mean confidence of 0.65
PROBABLE = 0.8  # a reason says "probably" from this confidence, and "may" below it
WRITTEN = {"": "name", "#": "hashtag", "@": "handle"}  # the kinds of match that are no guess, by their sign
# These types of mention take their meaning from who speaks, to whom and where, and not from an antecedent.
DEICTIC = frozenset({"first", "we", "second", "there"})


class Evidence(NamedTuple):
    """One reason why a post is about the thing."""

    match: str  # name, hashtag, handle, alias, chain or reply
    text: str
    start: int | None  # None for a reply, and for a node of a graph
    end: int | None
    refers_to: str = ""  # the name of the thing, if `text` is not the query's words
    named_in: str = ""  # for a chain, the post of that name; for a reply, its parent
    confidence: float = 1.0

    def in_words(self, post_id: str) -> str:
        if self.match in WRITTEN.values():
            return f'{self.match} "{self.text}"'
        certain, probable = self.confidence == 1, self.confidence >= PROBABLE
        if self.match == "reply":
            verb = "is" if certain else "is probably" if probable else "may be"
            words = f'replies to post {self.named_in}, which {verb} about "{self.refers_to}"'
        else:
            verb = "refers" if certain else "probably refers" if probable else "may refer"
            place = f" in post {self.named_in}" if self.named_in not in ("", post_id) else ""
            subject = f'"{self.text}" ' if self.text else ""
            words = f'{subject}{verb} to "{self.refers_to}"{place}'
        return words if certain else f"{words} ({min(self.confidence, 0.99):.0%})"


@dataclass
class ThreadEvidence:
    by_post: defaultdict[int, list[Evidence]] = field(default_factory=lambda: defaultdict(list))
    # For each mention that was found through a chain, the mention that names the thing.
    sources: dict[Mention, Mention] = field(default_factory=dict)

    def add(
        self,
        document: Document,
        mention: Mention,
        match: str,
        name: str,
        confidence: float,
        named_in: str = "",
    ) -> None:
        start, end = (None, None) if mention.variable else document.span(mention)
        found = Evidence(match, shown(document, mention), start, end, name, named_in, confidence)
        self.by_post[document.sentences[mention.sentence].post].append(found)


def find_evidence(
    query: Query, resolution: Resolution, aliases: Mapping[Mention, str], threshold: float
) -> ThreadEvidence:
    """Find the query's words, the `aliases` that were joined to them, and the mentions of either."""
    document, found = resolution.document, ThreadEvidence()
    written: set[tuple[int, int]] = set()
    for index, terms in _find_words(query, document).items():
        for term in terms:
            text = " ".join(document.posts[index].text[term.start : term.end].split())
            found.by_post[index].append(Evidence(WRITTEN[term.sign], text, term.start, term.end))
            written.update((index, offset) for offset in range(term.start, term.end))
    mentions = resolution.mentions or list(resolution.chain_of)
    names = {m: shown(document, m) for m in mentions if _is_named_by_query(document, m, written)}
    joined = {m: name for m, name in aliases.items() if m not in names}
    if threshold <= ALIAS_CONFIDENCE:
        for mention in joined:
            found.add(document, mention, "alias", query.text, ALIAS_CONFIDENCE)
        names |= joined
    for chain in resolution.chains:  # a graph has no words, so its chain is named only by its label
        if (node := chain.mentions[0]).variable and any(query.find(text_terms(chain.label))):
            names[node] = chain.label
            found.add(document, node, "chain", chain.label, 1.0, document.post_of(node).id)
    for mention, source, confidence in _references(resolution, names):
        confidence = min(confidence, ALIAS_CONFIDENCE) if source in joined else confidence
        if confidence >= threshold:
            found.sources[mention] = source
            found.add(document, mention, "chain", names[source], confidence, document.post_of(source).id)
    for chain in resolution.chains:  # "they", for the thing and another that is named apart
        named = (m.mention for m in chain.members if m.mention in names or m.mention in found.sources)
        if member := next(named, None):
            for mention, confidence in chain.confidences.items():
                if confidence >= threshold and mention not in names:
                    found.add(
                        document, mention, "chain", chain.label, confidence, document.post_of(member).id
                    )
    for mention, account, confidence in _author_references(query, resolution):
        if confidence >= threshold:
            found.add(document, mention, "chain", account, confidence)
    return found


def _find_words(query: Query, document: Document) -> dict[int, list[Term]]:
    """Find where the query's words are written, in each post that has them."""
    found: dict[int, dict[int, Term]] = defaultdict(dict)
    parsed = ((sentence.post, word_terms(sentence.words)) for sentence in document.sentences)
    raw = enumerate(text_terms(post.text) for post in document.posts)
    for source in (parsed, raw):
        for index, terms in source:
            found[index].update((term.end, term) for term in query.find(terms))
    return {index: [terms[end] for end in sorted(terms)] for index, terms in found.items() if terms}


def _references(
    resolution: Resolution, names: Mapping[Mention, str]
) -> Iterator[tuple[Mention, Mention, float]]:
    """Yield each mention that may refer to one of `names`, that name, and the confidence."""
    if not names:
        return
    sources: dict[Mention, Mention] = {}
    confidences: dict[Mention, float] = {}
    for chain in resolution.chains:
        if source := next((m for m in (chain.named_by, *chain.mentions) if m in names), None):
            sources |= dict.fromkeys(chain.mentions, source)
            confidences |= {m: chain.confidences.get(m, 1.0) for m in chain.mentions if m not in names}
    if resolution.naming:  # a plugin's resolver may give chains alone
        namer = Namer(resolution.document, resolution.naming, resolution.answers)
        confidences = namer.referring_to(names, set(_unrelated_mentions(resolution, names)))
    first = min(names, key=lambda mention: mention.order)
    overrated, document = set(_overrated_mentions(resolution)), resolution.document
    for mention, confidence in confidences.items():
        source = sources.get(mention, first)
        if mention in overrated and document.post_of(mention) is not document.post_of(source):
            confidence = round(confidence * GENDERLESS_DISCOUNT, 3)
        yield mention, source, confidence


def _overrated_mentions(resolution: Resolution) -> Iterator[Mention]:
    """Yield the anaphors that show no gender, such as "su" and dropped subjects, if no network read them.

    Votes alone link these to the topic of a thread far more often than they mean it.
    """
    if resolution.naming and not resolution.naming.direct_names:
        for features in resolution.naming.features:
            mention, kind = features.mention, features.attributes.get("type")
            if kind in ("zero", "possessive", "clitic") and mention not in resolution.answers:
                word = resolution.document.sentences[mention.sentence].words[mention.head]
                if kind != "clitic" or "Gender" not in word.feats:
                    yield mention


def _unrelated_mentions(resolution: Resolution, names: Mapping[Mention, str]) -> Iterator[Mention]:
    """Yield the mentions that no link may make into the thing: "I", "you", "here", and others' names.

    A description such as "the mayor" can be given a proper name by a link. A proper name gets others only
    by being joined to them, which needs a likeness.
    """
    assert resolution.naming
    sentences = resolution.document.sentences

    def head(mention: Mention) -> str:
        return "" if mention.variable else fold(sentences[mention.sentence].words[mention.head].form)

    has_proper_name = any(mention.kind == "name" for mention in names)
    heads = set(map(head, names))
    yield from (m for chain in resolution.chains if chain.members for m in chain.mentions if m not in names)
    for features in resolution.naming.features:
        mention = features.mention
        is_other_name = mention.kind == "name" and head(mention) not in heads
        if mention not in names and (
            features.attributes.get("type") in DEICTIC
            or (is_other_name and (has_proper_name or is_tag(head(mention))))
        ):
            yield mention


def _author_references(query: Query, resolution: Resolution) -> Iterator[tuple[Mention, str, float]]:
    """If the query is an author's whole handle or name, yield their "I" and the "you" said to them."""
    document = resolution.document
    authors = {
        post.author.removeprefix("@")
        for post in document.posts
        if post.author and (query.names_in(post.author) or query.names_in(post.author_name or ""))
    }
    if not authors or not resolution.naming:
        return
    rewriter = registry.any_language(document.lang or "").rewriter
    for features in resolution.naming.features:
        mention, person = features.mention, features.attributes.get("type")
        account = rewriter.label(document, Chain([mention])) if person in ("first", "second") else ""
        if account.removeprefix("@") not in authors:
            continue
        if person == "first":
            yield mention, account, 1.0
        elif (chain := resolution.chain_of.get(mention)) and chain.label == account:
            # "You" often means anyone, so it needs a chain that agrees, and is never certain.
            yield mention, account, min(chain.confidences[mention], PROBABLE)


def _is_named_by_query(document: Document, mention: Mention, written: set[tuple[int, int]]) -> bool:
    sentence = document.sentences[mention.sentence]
    covered = {index for index in mention.words if (sentence.post, sentence.words[index].start) in written}
    return bool(covered) and not covered.isdisjoint(naming_words(document, mention))


def naming_words(document: Document, mention: Mention) -> set[int]:
    """Return a mention's head and its proper name's words: "salud" is not "la ministra de salud"."""
    words, head = document.sentences[mention.sentence].words, mention.head
    if is_tag(words[head].form):  # the parser hangs a whole quoted post from its author's handle
        return {head}
    governed = {words[index].head for index in mention.words if words[index].deprel == "case"}
    name_words = {head}
    for index in mention.words:  # the parts of a name follow their head, so one pass finds them
        word = words[index]
        relation, person = word.deprel.partition(":")[0], word.entity.endswith("person")
        part = (relation in ("flat", "appos") and (person or index not in governed)) or (
            relation == "compound" and person and word.head == head and words[head].entity.endswith("person")
        )
        if part and word.head in name_words:
            name_words.add(index)
    return name_words
