import random
from dataclasses import replace
from itertools import pairwise

import pytest

import evocoref_en.parsing
import evocoref_en.rewriting
import evocoref_es.parsing
import evocoref_es.rewriting
from evocoref.document import Document, Post
from evocoref.formats.corpora.anchoring import anchor_marks
from evocoref.formats.corpora.brackets import read_marks
from evocoref.frontends import load_parser
from evocoref.resolution import Decision, Link, Option, Resolution, Vote

PARSING = {"en": evocoref_en.parsing.PARSING, "es": evocoref_es.parsing.PARSING}
REWRITER = {"en": evocoref_en.rewriting.REWRITER, "es": evocoref_es.rewriting.REWRITER}


def _option(antecedent, generator):
    """As many votes as the full set casts on a link."""
    votes = [
        Vote(f"heuristic_{n}[{generator.randrange(4)}]", generator.randint(-9, 9) / 8) for n in range(40)
    ]
    return Option(antecedent, sum(vote.score for vote in votes), votes)


def _given(lang, *posts, id="t", rewrite="sentence"):
    posts = [Post(str(n), p) if isinstance(p, str) else replace(p) for n, p in enumerate(posts, 1)]
    document = Document(id, posts, lang)
    read_marks(document)
    load_parser(PARSING[lang]).parse([document])
    anchor_marks(document)
    document.chains = [chain for chain in document.chains if len(chain.mentions) > 1]
    generator, decisions, links = random.Random(0), {}, {}
    for chain in document.chains:
        chain.mentions = [replace(m, kind="pronoun" if m.words else "zero") for m in chain.mentions]
        chain.label = REWRITER[lang].label(document, chain)
        decisions[chain.mentions[0]] = Decision(chain.mentions[0], _option(None, generator), [])
        for earlier, mention in pairwise(chain.mentions):
            chosen = _option(earlier, generator)
            others = [_option(None, generator), _option(document.chains[0].mentions[0], generator)]
            decisions[mention] = Decision(mention, chosen, others)
            links[mention] = Link(earlier, chosen.score)
    mentions = sorted(decisions, key=lambda mention: mention.order)
    return Resolution(document, mentions, links, REWRITER[lang].rewrite(document, rewrite), decisions)


@pytest.fixture(scope="session")
def given():
    """Makes a resolution from posts whose chains are given in brackets, with random votes on each link."""
    return _given


@pytest.fixture(scope="session")
def thread():
    return _given(
        "es",
        Post("1", "[La senadora]{1} criticó [la reforma previsional]{2} 🎉", author="ana"),
        Post("2", "@ana [Ella]{1} nunca [la]{2} entendió", "1", "beto"),
        Post("3", "Hoy llueve. #ReformaPrevisional", "1", "caro"),
        Post("4", "[]{1}Estaba cansada.", "2", "dani"),
    )


@pytest.fixture(scope="session")
def hostile():
    """A thread whose text would act in a browser, a spreadsheet or a terminal."""
    return _given(
        "en",
        Post(
            "<b>1", "=SUM(A1) [Nadia]{1} wrote </script><script>window.ran=1</script>", author="<img src=x>"
        ),
        Post("2", "\x1b\\[2J\x9b [She]{1} left \u202e & <i>waved</i>\r+1", "<b>1", "\x1b[31m@raj"),
        id="<h1>t",
    )
