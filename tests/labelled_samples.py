"""Small labelled documents for the tests of formats and scoring."""

import io

from evocoref import read_documents
from evocoref.formats.corpora.conllu import read_conllu
from evocoref.formats.corpora.conllu_writer import write_conllu
from evocoref.formats.options import ReadOptions


def conllu(text):
    """CoNLL-U from rows of `ID FORM [UPOS HEAD DEPREL] [MISC]`, or of `N.M DEPS MISC` for an empty node."""
    lines = []
    for line in map(str.strip, text.strip().split("\n")):
        if line and not line.startswith("#"):
            number, form, *rest = line.split()
            upos, head, deprel = rest[:3] if len(rest) >= 3 else "___"
            misc = rest[-1] if len(rest) in (1, 4) else "_"
            form, deps = ("_", form) if "." in number else (form, "_")
            feats = "VerbForm=Fin" if upos.endswith("+") else "_"
            line = "\t".join([number, form, "_", upos.rstrip("+"), "_", feats, head, deprel, deps, misc])
        lines.append(line)
    return "\n".join(lines) + "\n\n"


def read(text):
    return list(read_conllu(io.StringIO(text), "sample.conllu"))


def written(documents):
    file = io.StringIO()
    write_conllu(documents, file)
    return file.getvalue()


def texts(document):
    return [[document.text(mention) for mention in chain.mentions] for chain in document.chains]


def read_saved(folder, text, name="sample.txt", **options):
    """The documents of a file, whose format must be recognised by its content."""
    (folder / name).write_text(text, encoding="utf-8", newline="")
    return list(read_documents([folder / name], gold=True, options=ReadOptions(**options)))


def turns(document):
    return [(post.author, post.text) for post in document.posts]
