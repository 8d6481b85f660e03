"""What chains add to keyword search, in recall and precision by sentence.

python experiments/search_gain.py $EVOCOREF_DATA/corpora/en_gum/dev.conllu.gz --lang en --reparse

Each gold chain of two or more mentions gives one query, within its own document: its best name without the
article, or the head noun of its description. The sentences to find are those with a mention of a chain that
gives that query.
"""

import argparse
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import evocoref
from evocoref import registry
from evocoref.document import Document
from evocoref.formats import read_documents
from evocoref.frontends import load_parser
from evocoref.linguistics.chain_names import Rank
from evocoref.linguistics.rewriting import Rewriter
from evocoref.resolution import Resolution
from evocoref.scoring import Metric
from evocoref.search import search
from evocoref.search.query import fold, text_terms

METHODS = ("keywords", "with chains", "with gold chains")
QUERIES = ("names", "nouns", "all")


def topics(gold: Document, rewriter: Rewriter) -> dict[tuple[str, str], set[int]]:
    """The sentences to find for each (sort of query, query)."""
    wanted: dict[tuple[str, str], set[int]] = defaultdict(set)
    for chain in gold.chains:
        name = rewriter.best_name(gold, chain) if len(chain.mentions) > 1 else None
        if name is None or name.rank > Rank.DESCRIPTION:
            continue
        if name.rank == Rank.DESCRIPTION:
            sort, query = "nouns", name.head.form
        else:
            proper = [i for i, word in enumerate(name.words) if word.upos == "PROPN"]
            sort, query = "names", " ".join(word.form for word in name.words[proper[0] : proper[-1] + 1])
        if text_terms(query):
            wanted[sort, fold(query)] |= {mention.sentence for mention in chain.mentions}
    return wanted


def sentences_found(query: str, resolution: Resolution) -> Iterator[tuple[int, bool]]:
    """The sentence of each piece of evidence, and whether the query's own words are there."""
    starts = [(sentence.post, sentence.words[0].start) for sentence in resolution.document.sentences]
    for hit in search(query, [resolution]):
        for evidence in hit.evidence:
            yield bisect_right(starts, (hit.index, evidence.start)) - 1, evidence.match != "chain"


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("corpus", type=Path)
    options.add_argument("--lang", required=True)
    options.add_argument("--model", help="a shipped model or a run folder; by default the language's own")
    options.add_argument("--reparse", action="store_true", help="replace the corpus's trees with spaCy's")
    options.add_argument("--step", type=int, default=1, help="take every Nth document")
    arguments = options.parse_args()
    language = registry.language(arguments.lang)
    documents = list(islice(read_documents([arguments.corpus], gold=True), None, None, arguments.step))
    if language.parsing is None:
        options.error(f"{arguments.lang} is no language of text")
    load_parser(language.parsing).parse(documents, reparse=arguments.reparse)
    unlabelled = [replace(document, chains=[], lang=arguments.lang) for document in documents]
    resolutions = evocoref.load(arguments.model or arguments.lang).pipe(unlabelled)

    metrics: dict[tuple[str, str], Metric] = defaultdict(Metric)
    counts = dict.fromkeys(QUERIES, 0)
    for gold, resolution in zip(documents, resolutions, strict=True):
        for (sort, query), wanted in topics(gold, language.rewriter).items():
            evidence = list(sentences_found(query, resolution))
            found = (
                {sentence for sentence, written in evidence if written},
                {sentence for sentence, _ in evidence},
                {sentence for sentence, _ in sentences_found(query, Resolution(gold))},
            )
            for group in (sort, "all"):
                counts[group] += 1
                for method, sentences in zip(METHODS, found, strict=True):
                    right = len(sentences & wanted)
                    metrics[group, method].add((right, len(wanted)), (right, len(sentences)))

    print(
        f"{len(documents)} documents\n\n| Queries | Search | Recall | Precision | F1 |\n|---|---|---|---|---|"
    )
    for group in QUERIES:
        for method in METHODS:
            metric = metrics[group, method]
            figures = " | ".join(f"{value:.1f}" for value in (metric.recall, metric.precision, metric.f1))
            print(f"| {counts[group]:,} {group} | {method} | {figures} |")


if __name__ == "__main__":
    main()
