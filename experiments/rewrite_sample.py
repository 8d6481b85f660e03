"""Write a sheet of rewritten sentences, to be judged as right and well worded, badly worded, or wrong.

python experiments/rewrite_sample.py en|es first|second|third|unseen > SHEET

"first" and "second" are the halves of the labelled dev threads. "third" and "unseen" are the halves of the
same sources' threads without labels, on which no model was trained. "unseen" is kept for a blind reader.
"""

import argparse
import random
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, takewhile, zip_longest

from conversations import THREADS, TOPICS, UNSEEN, labels_of, posts, real_replies, topic_sets, whole_source
from names_scores import linker_of

import evocoref
from evocoref import Document, Resolution
from evocoref.document import Post
from evocoref.resolution import Detail
from evocoref.resolving.batches import batches
from evocoref.resolving.calibration import MIN_CONFIDENCE

# Of an unlabelled one: few, so that a sample covers many threads, except that Spanish has few such threads.
POSTS_OF_A_THREAD = {"en": 8, "es": 100}
LONGEST_POST = 300  # words, as in the labelled threads
INSTRUCTIONS = """Judge each sentence under "Resolved" against the one under "Written", in its thread:
R  right and well worded: each new name is the right one, and the sentence could be quoted
B  badly worded: the names are right, but the change made it ungrammatical, clumsy or silly
W  wrong: a name is wrong, or the meaning has changed
Faults that the author made do not count, and nor do the pronouns that were left."""


def half_of(document: Document) -> int:
    return zlib.crc32(document.id.encode()) % 2


def labelled(lang: str, half: int, min_confidence: float) -> Iterator[Resolution]:
    linker = replace(linker_of(f"{lang}-hybrid"), min_confidence=min_confidence)
    threads = [*chain.from_iterable(topic_sets(lang).values()), *real_replies(lang)]
    for batch in batches(thread for thread in threads if half_of(thread) == half):
        yield from linker.pipe(batch)


def unlabelled(source: str, half: int, generator: random.Random) -> list[Document]:
    """The first posts of a source's threads that have no labels, in random order."""
    taken = {referent.thread for referent in labels_of(source)}
    path = posts(source) if source.endswith("_posts") else whole_source(source)
    threads = []
    for thread in evocoref.read_documents([path]):
        first = thread.posts[: POSTS_OF_A_THREAD[source[:2]]]
        kept = list(takewhile(lambda post: len(post.text.split()) <= LONGEST_POST, first))
        if kept and thread.id not in taken and half_of(thread) == half:
            threads.append(replace(thread, posts=kept, lang=source[:2]))
    return generator.sample(threads, len(threads))


def unseen(
    lang: str, half: int, size: int, min_confidence: float, generator: random.Random
) -> Iterator[Resolution]:
    """Resolve a thread from each source in turn, until there are enough rewrites."""
    sources = [
        unlabelled(source, half, generator) for source in (*TOPICS[lang], UNSEEN[lang], THREADS[lang][0])
    ]
    threads = filter(None, chain.from_iterable(zip_longest(*sources)))
    for resolution in evocoref.load(lang=lang, min_confidence=min_confidence).pipe(
        threads, detail=Detail.CHAINS
    ):
        yield resolution
        if (size := size - len(rewritten_sentences(resolution))) <= 0:
            return


def rewritten_sentences(resolution: Resolution) -> list[int]:
    document = resolution.document
    indices = range(len(document.sentences))
    return [i for i in indices if resolution.resolved_sentence(i) != document.sentence_text(i)]


def post_and_ancestors(document: Document, index: int) -> list[Post]:
    by_id, path = {post.id: post for post in document.posts}, [document.posts[index]]
    while path[0].parent in by_id:
        path.insert(0, by_id[path[0].parent])
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lang", choices=("en", "es"))
    parser.add_argument("threads", choices=("first", "second", "third", "unseen"))
    parser.add_argument("--size", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--min-confidence", type=float, default=MIN_CONFIDENCE)
    arguments = parser.parse_args()
    generator = random.Random(arguments.seed)
    half = arguments.threads in ("second", "unseen")
    if arguments.threads in ("third", "unseen"):
        resolutions = unseen(arguments.lang, half, arguments.size, arguments.min_confidence, generator)
    else:
        resolutions = labelled(arguments.lang, half, arguments.min_confidence)
    rewrites = [(resolution, i) for resolution in resolutions for i in rewritten_sentences(resolution)]
    drawn = sorted(generator.sample(range(len(rewrites)), min(arguments.size, len(rewrites))))
    print(INSTRUCTIONS)
    shown: dict[int, int] = {}  # the number of each post that is on the sheet, by its id()
    for number, (resolution, index) in enumerate((rewrites[i] for i in drawn), 1):
        document = resolution.document
        path = post_and_ancestors(document, document.sentences[index].post)
        if id(path[0]) not in shown:
            print("\n# New thread")
        for parent, post in zip([None, *path], path, strict=False):
            if id(post) not in shown:
                shown[id(post)] = len(shown) + 1
                reply = f", replying to {shown[id(parent)]}" if parent else ""
                print(f"[Post {shown[id(post)]}{reply}] {post.author or ''}:", *post.text.split())
        print(f"  {number}. Written: ", *document.sentence_text(index).split())
        print(f"  {number}. Resolved:", *resolution.resolved_sentence(index).split())


if __name__ == "__main__":
    main()
