"""How well `entities` joins names across threads, against the chains that people labelled.

Each dev document is cut into threads of five sentences, and all the documents make one export. Two names in
different threads of one document should be joined if their gold chain is the same. The labels say nothing
across documents, so those pairs are not scored, but they do bring namesakes.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from real_corpora import print_table, split

import evocoref
from evocoref import Document
from evocoref.scoring import Metric, align
from evocoref.search.joining import join
from evocoref.search.names import spellings_of
from evocoref.training.corpus import load_gold

SENTENCES = 5


def cut(document: Document) -> Iterator[tuple[int, Document]]:
    for first in range(0, len(document.sentences), SENTENCES):
        yield first, replace(document, sentences=document.sentences[first : first + SENTENCES], chains=[])


def rows(lang: str) -> Iterator[list[str]]:
    gold = load_gold([split(lang, "dev")], lang, entities=True, reparse=lang == "en")
    pieces = [(key, *piece) for key in gold for piece in cut(key)]
    results = evocoref.load(lang).pipe(piece for _, _, piece in pieces)
    threads, names = [], defaultdict(list)
    for number, ((key, first, _), result) in enumerate(zip(pieces, results, strict=True)):
        spelled = spellings_of(result)
        threads.append(list(spelled.values()))
        chains = {m: index for index, chain in enumerate(key.chains) for m in chain.mentions}
        moved = {
            replace(m, sentence=m.sentence + first): spelling
            for m, spelling in spelled.items()
            if spelling.form == "name"
        }
        for mention, marked in align(list(chains), list(moved)).items():
            names[key.id].append((number, moved[mention], chains[marked]))
    entities = join(threads)
    for title, hard in (("All pairs", False), ("Pairs that are spelled differently", True)):
        metric = Metric()
        for found in names.values():
            for (thread, one, chain), (other_thread, other, other_chain) in combinations(found, 2):
                if thread != other_thread and not (hard and one.words == other.words):
                    same = chain == other_chain
                    joined = entities[thread][one.key] == entities[other_thread][other.key]
                    metric.add((same and joined, same), (same and joined, joined))
        figures = (f"{figure:.1f}" for figure in metric.to_json().values())
        yield [lang, title, f"{metric.key_total:,.0f}", *figures]


if __name__ == "__main__":
    print_table(["Language", "Names", "To join", "Precision", "Recall", "F1"], [*rows("en"), *rows("es")])
