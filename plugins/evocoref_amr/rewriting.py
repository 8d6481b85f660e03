"""Labels and resolved text for documents of graphs."""

import re

from evocoref.document import Chain, Document
from evocoref.linguistics.rewriting import Rewriter
from evocoref.resolution import Edit
from evocoref_amr.chains import best_mention


class GraphRewriter(Rewriter):
    """Follows each sentence with what its nodes refer back to, since a node may have no word to replace."""

    def label(self, document: Document, chain: Chain) -> str:
        return best_mention(document, chain.mentions)[1]

    def rewrite(self, document: Document, mode: str = "sentence") -> list[list[Edit]]:
        notes: dict[int, list[str]] = {}
        for chain in document.chains:
            label = chain.label or self.label(document, chain)
            for mention in chain.mentions[1:]:
                node = f"{mention.variable} / {document.text(mention)}"
                notes.setdefault(mention.sentence, []).append(f"{node} = {label}")
        lines = [re.finditer("^.*$", post.text, re.MULTILINE) for post in document.posts]
        edits: list[list[Edit]] = [[] for _ in document.posts]
        for index, sentence in enumerate(document.sentences):
            line = next(lines[sentence.post], None)  # a post has a line for each sentence
            if line and index in notes:
                note = f"{' ' if line[0] else ''}[{'; '.join(notes[index])}]"
                edits[sentence.post].append(Edit(line.end(), line.end(), note))
        return edits


REWRITER = GraphRewriter()
