"""Small threads, written on one line and parsed by a language's own front end."""

import re
from functools import cache

from evocoref import registry
from evocoref.document import Document, Post
from evocoref.formats.corpora.brackets import read_marks
from evocoref.frontends import load_parser, word_vectors


@cache
def _parser(lang):
    return load_parser(registry.language(lang).parsing)


def parsed(lang, thread):
    """In "kim: Hello // raj: Hi", each post answers the one before. Bracket labels become `marks`."""
    posts = []
    for number, post in enumerate(thread.split(" // ")):
        author, text = re.fullmatch(r"(?:([a-z_]+): )?(.*)", post).groups()
        posts.append(Post(str(number), text, str(number - 1) if number else None, author))
    document = Document("thread", posts, lang)
    read_marks(document)
    _parser(lang).parse([document])
    return document


def profiles_of(document, vectors=True, events=False):
    language = registry.language(document.lang)
    return language.grammar.profiles(document, word_vectors(language.parsing) if vectors else None, events)


def marked(document, profiles, label):
    """The profile of the mention that is written as [words]{label}."""
    [mark] = [mark for mark in document.marks if mark.chain == label]
    found = [
        profile
        for profile in profiles
        if (document.sentences[profile.mention.sentence].post, *document.span(profile.mention)) == mark[:3]
    ]
    assert found, f"{label} is not among the mentions {[document.text(p.mention) for p in profiles]}"
    return found[0]


def mentions(lang, thread, **options):
    """The profiles of the marked mentions, in the order of their labels."""
    document = parsed(lang, thread)
    profiles = profiles_of(document, **options)
    return [marked(document, profiles, label) for label in sorted(mark.chain for mark in document.marks)]


def attributes(lang, thread, names, **options):
    """Some attributes of the one marked mention."""
    [profile] = mentions(lang, thread, **options)
    return {name: getattr(profile, name) for name in names}
