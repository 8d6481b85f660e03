"""Small exports for the tests of the readers."""

import json
from pathlib import Path

from evocoref.formats import ReadOptions, read_documents

THREADS = Path(__file__).parent / "data" / "threads"
EXPORTS = sorted(THREADS.iterdir())
CONVERSATION = [
    ("101", None, "ana", "La ministra presentó la propuesta de pensiones #ReformaPrevisional"),
    ("102", "101", "beto", "@ana Leí el documento y no me convence 😒"),
    ("103", "102", "ana", "@beto ¿Tú lo leíste completo? Ella dijo que va a mejorarlo"),
    ("104", "101", "carla", "@ana Su gobierno & el Congreso deberían retirarla"),
]


def json_lines(values):
    return "".join(json.dumps(value, ensure_ascii=False) + "\n" for value in values)


def saved(folder, content, name="export"):
    """A file of bytes, of text, or of a JSON value a line. Its name gives no hint of its format."""
    text = content if isinstance(content, str | bytes) else json_lines(content)
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / name


def read(folder, content, name="export", **options):
    return list(read_documents([saved(folder, content, name)], options=ReadOptions(**options)))


def rows(documents, fields="id parent author text"):
    """Each document's posts, as tuples of the given fields."""
    return [
        [tuple(getattr(post, field) for field in fields.split()) for post in document.posts]
        for document in documents
    ]
