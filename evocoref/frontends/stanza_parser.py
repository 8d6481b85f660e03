"""The Stanza front end."""

from collections.abc import Iterator
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from evocoref.document import Sentence, Token, Word
from evocoref.errors import EvocorefError, import_extra
from evocoref.frontends.parser import Parser
from evocoref.frontends.trees import entity_tag, features, keep_one_root

_PROCESSORS = "tokenize", "mwt", "pos", "lemma", "depparse", "ner"
_SHARED = "pretrain", "forward_charlm", "backward_charlm"
_TOO_LONG = "<UNK>"  # what Stanza puts in place of a very long token


class StanzaParser(Parser):
    """Parses with Stanza. `model` is one of its packages, or a folder with a .pt file for each processor."""

    def _identity(self) -> str:
        import_extra("stanza", "stanza")
        changed = max((path.stat().st_mtime_ns for path in _model_files(self.model).values()), default=0)
        return f"stanza-{version('stanza')}:{self.model}-{changed}"

    def _parse_texts(self, texts: list[str]) -> Iterator[list[Sentence]]:
        for doc in _pipeline(self.parsing.lang, self.model, False).bulk_process(texts):
            sentences = [_sentence(sentence) for sentence in doc.sentences]
            for word in (word for sentence in sentences for word in sentence.words):
                if word.form == _TOO_LONG:
                    word.form = word.lemma = doc.text[word.start : word.end]
            yield sentences

    def _parse_words(self, sentences: list[Sentence]) -> Iterator[list[Word]]:
        doc = _pipeline(self.parsing.lang, self.model, True)([[w.form for w in s.words] for s in sentences])
        return (_sentence(sentence).words for sentence in doc.sentences)


def _model_files(model: str) -> dict[str, Path]:
    paths = {name: Path(model, f"{name}.pt") for name in _PROCESSORS}
    return {name: path for name, path in paths.items() if model and path.is_file()}


@cache
def _pipeline(lang: str, model: str, pretokenized: bool) -> Any:
    stanza = import_extra("stanza", "stanza")
    options: dict[str, Any] = {"download_method": None}
    if files := _model_files(model):
        if missing := {"tokenize", "pos", "lemma", "depparse"} - files.keys():
            raise EvocorefError(
                f"The Stanza folder {model} lacks {', '.join(f'{n}.pt' for n in sorted(missing))}."
            )
        if pretokenized:
            files.pop("mwt", None)
        options |= {f"{name}_model_path": str(path) for name, path in files.items()}
        # Most models were trained with word vectors and character models, which are separate files.
        beside = [path for name in _SHARED if (path := Path(model, f"{name}.pt")).is_file()]
        takers = files.keys() - {"tokenize", "mwt"}
        options |= {f"{name}_{path.stem}_path": str(path) for name in takers for path in beside}
        options |= {"processors": ",".join(files), "dir": model}
    elif Path(model).name != model or (model and Path(model).exists()):
        raise EvocorefError(
            f"{model} is no folder of Stanza models: expected tokenize.pt, pos.pt, lemma.pt and depparse.pt."
        )
    else:
        options |= {"processors": "tokenize,pos,lemma,depparse", "package": model or "default"}
    try:
        return stanza.Pipeline(lang, tokenize_pretokenized=pretokenized, logging_level="ERROR", **options)
    except Exception as error:  # Stanza and torch raise many kinds
        download = f"import stanza; stanza.download('{lang}', package='{model or 'default'}')"
        fix = f'Fetch it with: python -c "{download}"'
        if files:
            fix = "Check that resources.json holds {}. The models may also need these in their folder: "
            fix += ", ".join(f"{name}.pt" for name in _SHARED)
        raise EvocorefError(f"Stanza cannot load its {model or lang} model: {error}\n{fix}") from error


def _sentence(parsed: Any) -> Sentence:
    sentence = Sentence(0, [])
    for token in parsed.tokens:
        if len(token.words) > 1:
            sentence.tokens.append(Token(token.words[0].id - 1, token.words[-1].id - 1, token.text))
        position, _, label = (token.ner or "O").partition("-")
        for number, word in enumerate(token.words):
            entity = entity_tag(position in "BS" and not number, label) if label else ""
            analysis = word.lemma or word.text, word.upos or "X", features(word.feats or "")
            link = word.head - 1, word.deprel or "dep"
            start, end = token.start_char, token.end_char
            sentence.words.append(Word(word.text, start, end, *analysis, *link, entity, xpos=word.xpos or ""))
    keep_one_root(sentence.words)
    return sentence
