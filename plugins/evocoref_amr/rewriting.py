"""Labels and resolved text for documents of graphs."""

from evocoref.document import Chain, Document
from evocoref.linguistics.rewriting import Rewriter
from evocoref_amr.chains import best_mention


class GraphRewriter(Rewriter):
    """Follows each sentence with what its nodes refer back to, since a node may have no word to replace."""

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
        return ["\n".join(post) for post in lines]


REWRITER = GraphRewriter()
