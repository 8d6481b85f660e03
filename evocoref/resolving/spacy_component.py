"""The spaCy component `nlp.add_pipe("evocoref")`, which adds a span group for each chain.

spaCy imports this module whenever it builds any pipeline, so the resolver is imported only on use.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.util import minibatch

from evocoref.document import Document, Mention, Post
from evocoref.errors import EvocorefError
from evocoref.resolution import Detail, Resolution

RESOLVED = "coref_resolved"


@Language.factory(
    "evocoref",
    default_config={"prefix": "coref_clusters", "reparse": False}
    | dict.fromkeys(("model", "min_confidence", "rewrite", "add", "off")),
    assigns=["doc.spans", f"doc._.{RESOLVED}"],
)
def make_component(
    nlp: Language,
    name: str,
    model: str | None,
    prefix: str,
    reparse: bool,
    min_confidence: float | None,
    rewrite: str | None,
    add: str | list[str] | None,
    off: str | list[str] | None,
) -> "Coreference":
    settings = {"min_confidence": min_confidence, "rewrite": rewrite, "add": add, "off": off}
    return Coreference(nlp.lang or "xx", model, prefix, reparse, **settings)


class Coreference:
    """Puts chain N in `doc.spans[f"{prefix}_{N}"]`, counting from 1, and the resolved text in `doc._`.

    It uses the pipeline's trees. Where there are none, or with `reparse`, evocoref parses the text.
    """

    def __init__(self, lang: str, model: str | None, prefix: str, reparse: bool, **settings: Any) -> None:
        """`settings` are keywords of `evocoref.load`."""
        from evocoref.resolving.resolver import load
        from evocoref.resolving.settings import KINDS

        self.prefix, self.reparse = prefix, reparse
        by_language = model is None or model in KINDS
        self.resolver = load(model, lang=lang if by_language else None, **settings)
        if lang not in (self.resolver.lang, "xx"):
            raise EvocorefError(
                f"the model {model} is for {self.resolver.lang}, but the pipeline is for {lang}"
            )
        _declare_extension()

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        _declare_extension()  # a spawned process has none
        for batch in minibatch(docs, batch_size):
            resolutions = self.resolver.pipe(map(self._document, batch), detail=Detail.CHAINS)
            for doc, resolution in zip(batch, resolutions, strict=True):
                self._annotate(doc, resolution)
                yield doc

    def _document(self, doc: Doc) -> Document:
        from evocoref import registry
        from evocoref.frontends import sentences_from_doc

        document = Document("1", [Post("1", doc.text)], self.resolver.lang)
        parsing = registry.any_language(document.lang or "").parsing
        if parsing and not self.reparse and doc.has_annotation("DEP") and doc.has_annotation("POS"):
            document.sentences = sentences_from_doc(doc, parsing)
        return document

    def _annotate(self, doc: Doc, resolution: Resolution) -> None:
        for key in [key for key in doc.spans if key.rpartition("_")[0] == self.prefix]:
            del doc.spans[key]
        for number, chain in enumerate(resolution.chains, 1):
            key = f"{self.prefix}_{number}"
            spans = [_span(doc, resolution.document, mention) for mention in chain.mentions]
            attrs = {"label": chain.label, "confidences": [chain.confidences[m] for m in chain.mentions]}
            doc.spans[key] = SpanGroup(doc, name=key, spans=spans, attrs=attrs)
        doc._.set(RESOLVED, resolution.resolved)


def _declare_extension() -> None:
    if not Doc.has_extension(RESOLVED):
        Doc.set_extension(RESOLVED, default=None)


def _span(doc: Doc, document: Document, mention: Mention) -> Span:
    """Return the tokens that hold a mention, labelled with its kind. A dropped subject takes its verb's."""
    from evocoref.formats.writers.records import mention_record

    record = mention_record(document, mention)
    start, end = (record["start"], record["end"]) if mention.words else record["head"]
    span = doc.char_span(start, end, label=mention.kind, alignment_mode="expand")
    assert span is not None  # "expand" always finds a token
    return span
