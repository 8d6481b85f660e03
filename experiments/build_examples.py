"""Write the training examples of a language's shipped networks, for train_network.py.

python experiments/build_examples.py en|es FOLDER [train] [dev] [unlabelled]
"""

import random
import sys
from collections.abc import Iterator
from pathlib import Path

from conversations import TOPICS, UNSEEN, labelled_threads, labels_of, posts, whole_source
from network_data import Corpus, corpora, network_corpora

from evocoref import Document, read_documents
from evocoref.training.corpus import load_gold, parse_gold
from evocoref_neural.naming.corpora import hybrid_voter
from evocoref_neural.naming.design import shipped_design
from evocoref_neural.naming.examples import write_examples
from evocoref_neural.naming.labelling import labelled_examples, unlabelled_examples

UNLABELLED_WORDS = 350_000  # at most, from each source


def unlabelled_threads(lang: str) -> Iterator[list[Document]]:
    """The threads of each source that have no labels."""
    for source in (*TOPICS[lang], f"{lang}_posts"):
        labelled = {referent.thread for referent in labels_of(source)}
        path = whole_source(source) if source in TOPICS[lang] else posts(source)
        threads = [thread for thread in read_documents([path]) if thread.id not in labelled]
        random.Random(source).shuffle(threads)
        kept, words = [], 0
        for thread in threads:
            if words < UNLABELLED_WORDS:
                thread.lang = lang
                kept.append(thread)
                words += sum(len(post.text.split()) for post in thread.posts)
        if kept:
            parse_gold(kept, entities=True)
            yield kept


def build(lang: str, folder: Path, part: str) -> None:
    voter = hybrid_voter(lang)
    encoder = shipped_design(lang, large=False).build_encoder()  # the large one has the same pieces
    if part == "unlabelled":
        by_source = (unlabelled_examples(threads, voter, encoder) for threads in unlabelled_threads(lang))
        write_examples(
            folder / f"{lang}-unlabelled.npz", [example for examples in by_source for example in examples]
        )
        return
    found = network_corpora(lang) if part == "train" else corpora(lang, "dev")
    if part == "dev":
        unseen = load_gold(labelled_threads((UNSEEN[lang],), "dev"), lang, entities=True)
        found = iter([*found, Corpus("unseen", unseen, every_name=True)])
    for name, documents, *how in found:
        examples = list(labelled_examples(documents, voter, encoder, *how))  # type: ignore[arg-type]
        write_examples(folder / f"{lang}-{part}-{name}.npz", examples)


if __name__ == "__main__":
    for part in sys.argv[3:] or ("train", "dev", "unlabelled"):
        build(sys.argv[1], Path(sys.argv[2]), part)
