"""The UDPipe front end."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from evocoref.document import Sentence, Token, Word
from evocoref.errors import EvocorefError, import_extra
from evocoref.frontends.parser import Parser
from evocoref.frontends.trees import features, keep_one_root
from evocoref.storage.folders import user_file


class UDPipeParser(Parser):
    """Parses with UDPipe. `model` is a .udpipe file; by default, udpipe/LANG.udpipe in the data folder."""

    @property
    def _path(self) -> Path:
        path = Path(self.model) if self.model else user_file("udpipe", f"{self.parsing.lang}.udpipe")
        if not path.is_file():
            raise EvocorefError(
                f"There is no UDPipe model at {path}. Name a .udpipe file: --parser udpipe:FILE"
            )
        return path

    def _identity(self) -> str:
        status = self._path.stat()
        return f"udpipe:{self._path.name}-{status.st_size}-{status.st_mtime_ns}"

    def _parse_texts(self, texts: list[str]) -> Iterator[list[Sentence]]:
        udpipe, model = import_extra("ufal.udpipe", "udpipe"), _model(self._path)
        for text in texts:
            tokenizer = model.newTokenizer("ranges")  # a reused one would not restart its offsets at 0
            if not tokenizer:
                raise EvocorefError(f"The UDPipe model {self._path} has no tokenizer for raw text.")
            tokenizer.setText(text)
            sentences = []
            while tokenizer.nextSentence(parsed := udpipe.Sentence()):
                sentences.append(self._analyse(model, parsed))
            yield sentences

    def _parse_words(self, sentences: list[Sentence]) -> Iterator[list[Word]]:
        udpipe, model = import_extra("ufal.udpipe", "udpipe"), _model(self._path)
        for sentence in sentences:
            parsed = udpipe.Sentence()
            for word in sentence.words:
                parsed.addWord(word.form)
            yield self._analyse(model, parsed).words

    def _analyse(self, model: Any, parsed: Any) -> Sentence:
        if not (model.tag(parsed, model.DEFAULT) and model.parse(parsed, model.DEFAULT)):
            raise EvocorefError(f"The UDPipe model {self._path} lacks a tagger or a parser.")
        sentence = Sentence(0, [])
        for word in list(parsed.words)[1:]:
            analysis = word.lemma or word.form, word.upostag or "X", features(word.feats)
            link = word.head - 1, word.deprel or "dep"
            start, end = _span(word)
            sentence.words.append(Word(word.form, start, end, *analysis, *link, xpos=word.xpostag))
        for token in parsed.multiwordTokens:
            sentence.tokens.append(Token(token.idFirst - 1, token.idLast - 1, token.form))
            for word in sentence.words[token.idFirst - 1 : token.idLast]:
                word.start, word.end = _span(token)
        keep_one_root(sentence.words)
        return sentence


def _span(token: Any) -> tuple[int, int]:
    return (token.getTokenRangeStart(), token.getTokenRangeEnd()) if token.getTokenRange() else (0, 0)


@cache
def _model(path: Path) -> Any:
    model = import_extra("ufal.udpipe", "udpipe").Model.load(str(path))
    if model is None:
        raise EvocorefError(f"{path} is not a UDPipe 1 model, or it is damaged.")
    return model
