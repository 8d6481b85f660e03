"""Real conversations with labels: our model-labelled threads, and the chats of CODI-CRAC 2022."""

import gzip
import json
import re
from pathlib import Path

from real_corpora import CORPORA, split

from evocoref import Document
from evocoref.formats.corpora.standoff import Referent, read_labels
from evocoref.storage.files import atomic_write
from evocoref.storage.folders import cache_dir
from evocoref.training.corpus import load_gold

LABELS = Path(__file__).with_name("labels")
THREADS = {"en": ("en_posts", "en_irc"), "es": ("es_posts",)}
# The sources in corpora/threads that have train and dev labels, and the one that has only dev labels.
TOPICS = {
    "en": (
        "en_reddit_college",
        "en_reddit_gender",
        "en_reddit_mtcsd",
        "en_reddit_toxichat",
        "en_github",
        "en_wikitalk",
        "en_support",
    ),
    "es": ("es_decide", "es_youtube_chile", "es_multipico", "es_youtube_games"),
}
UNSEEN = {"en": "en_reddit_music", "es": "es_newscom"}
CHATS = [CORPORA / "en_chat" / f"Persuasion_{part}.conllua.gz" for part in ("train", "dev")]
_MESSAGE = re.compile(r"\[\d\d:\d\d\] <(\S+)> (.*)")


def posts(corpus: str) -> Path:
    """The export on which a corpus's labels were made."""
    if corpus in ("en_posts", "es_posts"):
        return CORPORA / corpus / "threads.jsonl.gz"
    path = cache_dir() / "corpora" / corpus / "threads.jsonl"
    labelled_at = max(file.stat().st_mtime for file in LABELS.glob(f"{corpus}-*.jsonl"))
    if not path.exists() or path.stat().st_mtime < labelled_at:
        (_write_irc_posts if corpus == "en_irc" else _write_labelled_posts)(corpus, path)
    return path


def whole_source(source: str) -> Path:
    return CORPORA / "threads" / f"{source}.jsonl.gz"


def labels_of(source: str) -> list[Referent]:
    """Those of train and dev."""
    return [referent for file in LABELS.glob(f"{source}-*.jsonl") for referent in read_labels(file)]


def labelled_threads(corpora: tuple[str, ...], name: str) -> list[Path]:
    """The files that give the "train" or "dev" threads of some corpora."""
    return [path for corpus in corpora for path in (posts(corpus), LABELS / f"{corpus}-{name}.jsonl")]


def real_replies(lang: str) -> list[Document]:
    """The dev threads of Twitter or Reddit, parsed."""
    return load_gold(labelled_threads(THREADS[lang][:1], "dev"), lang, entities=True)


def topic_sets(lang: str) -> dict[str, list[Document]]:
    """The dev threads of the sources that were trained on, and the threads of the one that was not."""
    sources = {"Topics": TOPICS[lang], "Unseen source": (UNSEEN[lang],)}
    return {name: load_gold(labelled_threads(of, "dev"), lang, entities=True) for name, of in sources.items()}


def dev_sets(lang: str) -> dict[str, list[Document]]:
    """Each corpus that a language's models are measured on, parsed by the front end."""
    if lang == "es":
        ancora = load_gold([split(lang, "dev")], lang, entities=True)
        return topic_sets(lang) | {"Reddit": real_replies(lang), "AnCora": ancora}
    return topic_sets(lang) | {
        "Twitter": real_replies(lang),
        "IRC": load_gold(labelled_threads(("en_irc",), "dev"), lang, entities=True),
        "Chat": load_gold(CHATS, lang, entities=True),
        "GUM": load_gold([split(lang, "dev")], lang, entities=True, reparse=True),
    }


def _write_labelled_posts(source: str, path: Path) -> None:
    """Keep the posts that have labels, and those above them."""
    kept = {post for referent in labels_of(source) for post, _, _ in (*referent.anaphors, *referent.names)}
    records = list(map(json.loads, gzip.decompress(whole_source(source).read_bytes()).splitlines()))
    for record in reversed(records):  # a parent comes before its replies
        if record["id"] in kept:
            kept.add(record["parent"])
    with atomic_write(path) as file:
        file.writelines(json.dumps(record) + "\n" for record in records if record["id"] in kept)


def _write_irc_posts(corpus: str, path: Path) -> None:
    """Threaded by the reply links that Kummerfeld and colleagues labelled.

    A post's id is its log's name and its line. One that answers several replies to the latest.
    """
    folder = CORPORA / corpus
    with atomic_write(path) as file:
        for log in sorted(folder.glob("*.raw.txt.gz")):
            day = log.name.partition(".")[0]
            lines = gzip.decompress(log.read_bytes()).decode().split("\n")
            parents: dict[int, int] = {}
            for link in gzip.decompress((folder / f"{day}.annotation.txt.gz").read_bytes()).splitlines():
                earlier, later = sorted(map(int, link.split()[:2]))
                parents.setdefault(earlier, 0)
                parents[later] = max(parents.get(later, 0), earlier if earlier < later else 0)
            for line, parent in sorted(parents.items()):
                if message := _MESSAGE.match(lines[line]):
                    ids = {"id": f"{day}-{line}", "parent": f"{day}-{parent}" if parent else None}
                    file.write(json.dumps(ids | {"author": message[1], "text": message[2]}) + "\n")
