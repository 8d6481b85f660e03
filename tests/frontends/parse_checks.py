"""What every parse must satisfy, and short ways to get one."""

import unicodedata

from evocoref.document import ENTITY_TYPES, ROOT, Document, Post, Sentence, Token, Word

UPOS = set("ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split())
RELATIONS = set(
    """acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse
    dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis punct
    reparandum root vocative xcomp""".split()
)


def parse(parser, text):
    document = Document("d", [Post("1", text)])
    parser.parse([document])
    check(document)
    return document


def words_of(document):
    return [word for sentence in document.sentences for word in sentence.words]


def word(parser, text, form):
    return next(found for found in words_of(parse(parser, text)) if found.form == form)


def arcs(document):
    """(dependent, relation, head) by form."""
    return {
        (word.form, word.deprel, "" if word.head == ROOT else sentence.words[word.head].form)
        for sentence in document.sentences
        for word in sentence.words
    }


def given_words(text, tokens=()):
    """A document whose words are those between spaces, without a tree."""
    words, start = [], 0
    for form in text.split(" "):
        words.append(Word(form, start, start + len(form)))
        start += len(form) + 1
    return Document(
        "d", [Post("1", text)], sentences=[Sentence(0, words, tokens=[Token(*t) for t in tokens])]
    )


def check_tree(words):
    assert [word.deprel for word in words if word.head == ROOT] == ["root"]
    assert sum(word.deprel == "root" for word in words) == 1
    before = ""
    for index, word in enumerate(words):
        assert word.upos in UPOS and word.lemma and word.deprel.partition(":")[0] in RELATIONS, word
        assert not word.entity or word.entity[2:] in ENTITY_TYPES
        assert not word.entity.startswith("I-") or word.entity[2:] == before[2:]
        before = word.entity
        for _ in words:
            index = words[index].head
            if index == ROOT:
                break
        assert index == ROOT, "a cycle"


def check(document):
    """Trees are trees, and words tile the visible characters of the post's own text, in order."""
    assert [s.post for s in document.sentences] == sorted(s.post for s in document.sentences)
    reached = [0] * len(document.posts)
    for sentence in document.sentences:
        check_tree(sentence.words)
        text = document.posts[sentence.post].text
        inside = {i for token in sentence.tokens for i in range(token.first, token.last + 1)}
        for token in sentence.tokens:
            assert text[sentence.words[token.first].start : sentence.words[token.last].end] == token.form
        for index, word in enumerate(sentence.words):
            assert reached[sentence.post] <= word.start < word.end <= len(text)
            assert _invisible(text[reached[sentence.post] : word.start])
            assert index in inside or text[word.start : word.end] == word.form
            reached[sentence.post] = word.end
    assert all(_invisible(post.text[end:]) for post, end in zip(document.posts, reached, strict=True))


def _invisible(text):
    return all(c.isspace() or c == "\ufe0f" or unicodedata.category(c) in ("Cc", "Cf", "Cs") for c in text)
