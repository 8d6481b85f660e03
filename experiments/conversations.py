"""Real conversations with labels: our model-labelled threads, and the chats of CODI-CRAC 2022."""

import gzip
import json
import re
from pathlib import Path

from real_corpora import CORPORA, split

from evocoref import Document
from evocoref.runtime.files import atomic_write, cache_dir
from evocoref.training.corpus import load_gold

LABELS = Path(__file__).with_name("labels")
THREADS = {"en": ("en_posts", "en_irc"), "es": ("es_posts",)}
CHATS = [CORPORA / "en_chat" / f"Persuasion_{part}.conllua.gz" for part in ("train", "dev")]
_MESSAGE = re.compile(r"\[\d\d:\d\d\] <(\S+)> (.*)")


def posts(corpus: str) -> Path:
    """The export on which a corpus's labels were made."""
    if corpus != "en_irc":
        return CORPORA / corpus / "threads.jsonl.gz"
    path = cache_dir() / "corpora" / corpus / "threads.jsonl"
    if not path.exists():
        _write_irc_posts(CORPORA / corpus, path)
    return path


def labelled_threads(corpora: tuple[str, ...], name: str) -> list[Path]:
    """The files that give the "train" or "dev" threads of some corpora."""
    return [path for corpus in corpora for path in (posts(corpus), LABELS / f"{corpus}-{name}.jsonl")]


def real_replies(lang: str) -> list[Document]:
    """The dev threads of Twitter or Reddit, parsed."""
    return load_gold(labelled_threads(THREADS[lang][:1], "dev"), lang, entities=True)


def dev_sets(lang: str) -> dict[str, list[Document]]:
    """Each corpus that a language's models are measured on, parsed by the front end."""
    if lang == "es":
        return {"Reddit": real_replies(lang), "AnCora": load_gold([split(lang, "dev")], lang, entities=True)}
    return {
        "Twitter": real_replies(lang),
        "IRC": load_gold(labelled_threads(("en_irc",), "dev"), lang, entities=True),
        "Chat": load_gold(CHATS, lang, entities=True),
        "GUM": load_gold([split(lang, "dev")], lang, entities=True, reparse=True),
    }


def _write_irc_posts(folder: Path, path: Path) -> None:
    """Threaded by the reply links that Kummerfeld and colleagues labelled.

    A post's id is its log's name and its line. One that answers several replies to the latest.
    """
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
