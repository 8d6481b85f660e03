"""Labels and resolved text for documents of graphs."""

from evocoref.document import Chain, Document
from evocoref.linguistics.rewriting import Rewriter
from evocoref_amr.chains import best_mention


class GraphRewriter(Rewriter):
    """A node may have no word to replace, so each sentence is followed by what its nodes refer back to."""

    def label(self, document: Document, chain: Chain) -> str:
        return best_mention(document, chain.mentions)[1]

    def rewrite(self, document: Document) -> list[str]:
        notes: dict[int, list[str]] = {}
        for chain in document.chains:
            label = chain.label or self.label(document, chain)
            for mention in chain.mentions[1:]:
                node = f"{mention.variable} / {document.text(mention)}"
                notes.setdefault(mention.sentence, []).append(f"{node} = {label}")
        texts = [iter(post.text.split("\n")) for post in document.posts]
        lines: list[list[str]] = [[] for _ in document.posts]
        for index, sentence in enumerate(document.sentences):
            note = f" [{'; '.join(notes[index])}]" if index in notes else ""
            lines[sentence.post].append((next(texts[sentence.post], "") + note).strip())
        return ["\n".join(own) for own in lines]


REWRITER = GraphRewriter()
