"""The two untrained baselines of Li et al. (2022): string match, and a text model's chains."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from evocoref.document import Document, Mention, Post
from evocoref.errors import InputError
from evocoref_amr.chains import with_links
from evocoref_amr.concepts import nodes_by_word
from evocoref_amr.nodes import node_profiles

if TYPE_CHECKING:
    from evocoref.resolving.resolver import Resolver


def string_match(documents: Iterable[Document]) -> Iterator[Document]:
    """Link the entity nodes that have the same name or, without one, the same concept, person and number."""
    for document in documents:
        first: dict[tuple[str, ...], Mention] = {}
        links = []
        for node in node_profiles(document):
            if node.kind not in ("predicate", "function", "someone"):
                signature = (node.name or node.concept, node.person, node.number if node.person else "")
                links.append((first.setdefault(signature, node.mention), node.mention))
        yield with_links(document, links)


def pipeline(documents: Iterable[Document], resolver: "Resolver") -> Iterator[Document]:
    """Resolve the text, and map each mention to the node that is aligned with its head."""
    for document in documents:
        nodes = _nodes_by_offset(document)
        if not nodes:
            raise InputError(
                document.source, None, f"{document.id} has no alignments, and the pipeline needs them"
            )
        posts = [Post(post.id, post.text, post.parent, post.author) for post in document.posts]
        text = resolver(Document(document.id, posts)).document
        links = []
        for chain in text.chains:
            sentences = ((text.sentences[m.sentence], m.head) for m in chain.mentions if m.words)
            heads = ((sentence.post, sentence.words[head].start) for sentence, head in sentences)
            found = [nodes[head] for head in heads if head in nodes]
            links += [(found[0], mention) for mention in found[1:]]
        yield with_links(document, links)


def _nodes_by_offset(document: Document) -> dict[tuple[int, int], Mention]:
    """The node at each character of each post."""
    nodes: dict[tuple[int, int], Mention] = {}
    for index, sentence in enumerate(document.sentences):
        if graph := sentence.graph:
            for word, place in nodes_by_word(graph).items():
                mention = Mention(index, place, variable=graph.nodes[place].variable, kind="node")
                for offset in range(sentence.words[word].start, sentence.words[word].end):
                    nodes.setdefault((sentence.post, offset), mention)
    return nodes
