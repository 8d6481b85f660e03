"""Tagging named entities in input that is already parsed."""

from typing import TYPE_CHECKING, Any

from evocoref.document import Sentence
from evocoref.frontends.settings import Parsing
from evocoref.frontends.spacy_docs import sentence_doc, surface_forms
from evocoref.frontends.trees import entity_tag
from evocoref.frontends.vocabulary import renew_pipeline

if TYPE_CHECKING:
    from spacy.language import Language


def tag_entities(sentences: list[Sentence], parsing: Parsing) -> None:
    """Run only the entity recogniser, on given words."""
    nlp = renew_pipeline(parsing.spacy)
    if "ner" not in nlp.pipe_names:
        return
    inputs = [surface_forms(sentence, parsing) for sentence in sentences]
    docs = nlp.pipe(
        [sentence_doc(nlp, forms) for forms, _ in inputs], batch_size=len(inputs), disable=_unused_by_ner(nlp)
    )
    for sentence, (_, given), doc in zip(sentences, inputs, docs, strict=True):
        tags = [""] * len(doc)
        for entity in doc.ents:
            tags[entity.start : entity.end] = [entity_tag(i == 0, entity.label_) for i in range(len(entity))]
        words = iter(sentence.words)
        for index, tag in enumerate(tags):
            for part in range(len(given.get(index, "_"))):
                next(words).entity = f"I{tag[1:]}" if part and tag else tag


def _unused_by_ner(nlp: "Language") -> list[str]:
    def feeds_ner(pipe: Any) -> bool:
        return "ner" in getattr(pipe, "listening_components", ())

    return [name for name, pipe in nlp.pipeline if name != "ner" and not feeds_ner(pipe)]
