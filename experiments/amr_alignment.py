"""Count the linked mentions of a text that find a node in its AMRs, if the AMR parser made no mistake.

python experiments/amr_alignment.py $EVOCOREF_DATA/corpora/en_amr/little_prince_v3.txt.gz

The corpus's graphs stand in for a parser's. They are aligned as `--graphs amrlib:FOLDER` does, and the
plain model's chains are moved to their nodes as `--to penman` does. Nothing checks that a node is right.
"""

import sys
from collections import Counter
from pathlib import Path

import evocoref
from evocoref.document import Document, Post
from evocoref.linguistics import Tree
from evocoref.runtime.files import read_lines
from evocoref_amr.amrlib_parser import align
from evocoref_amr.formats.amr import entries
from evocoref_amr.text.node_chains import node_mention

SENTENCES = 500


def resolved_with_amrs(path: Path) -> Document:
    """Resolve the corpus's text, with a post for each of its sentences, and attach their graphs."""
    corpus = list(entries(str(path), read_lines(path)))[:SENTENCES]
    posts = [Post(str(n), entry.fields["snt"], str(n - 1) if n else None) for n, entry in enumerate(corpus)]
    document = evocoref.load("en", force_lang=True)(Document(path.name, posts)).document
    sentences_in = Counter(sentence.post for sentence in document.sentences)
    whole = [sentence for sentence in document.sentences if sentences_in[sentence.post] == 1]
    for sentence in whole:
        sentence.graph = align("\n".join(corpus[sentence.post].lines), sentence)
    print(f"Sentences that were not split: {len(whole)}. Aligned: {sum(bool(s.graph) for s in whole)}")
    return document


def main(path: Path) -> None:
    document = resolved_with_amrs(path)
    linked, placed = Counter[str](), Counter[str]()
    for mention in (mention for chain in document.chains for mention in chain.mentions):
        if graph := (sentence := document.sentences[mention.sentence]).graph:
            linked[mention.kind] += 1
            placed[mention.kind] += bool(node_mention(mention, graph, Tree(sentence, mention.sentence, 0)))
    for kind, count in linked.most_common():
        print(f"{kind}: {placed[kind]} of {count} have a node ({placed[kind] / count:.0%})")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
