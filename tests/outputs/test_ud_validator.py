"""`--to conllu` passes UD's own validator at level 2 with --coref, and reads back."""

import io
import json
import random
import re
from argparse import Namespace

import pytest
from labelled_samples import conllu, read, texts, written
from udtools import Validator

import evocoref
from evocoref.document import Chain, Document, Mention, Post
from evocoref.formats.writers.results import write_results
from evocoref.resolution import Resolution

POSTS = {
    "en": ["Maria bought a photo of herself. She loves it.", "@ana I can't see it, and neither can her dog"],
    "es": ["Marta llegó del puerto. Compró pan y quiere dármelo.", "@ana no la vi, pero trajo a su perro"],
}
ODD = [
    *"\t\n\r\x00\x1b\x1c\x85\x9b\xa0\u2000\u2028\u202e\u200b\u200d\ufeff\ufffd_#|=\\()-",
    *"\u0301\u0323\u0338\u1100\u1161\u212b\U0002f800",  # NFC joins or replaces these
    *("😂", "👩\u200d👧", "  ", " _ ", " #NoSpaceAfter=Yes "),
]
TREE = """
    1 the DET 3 det
    2 old ADJ 3 amod
    3 dog NOUN 0 root
    4 Rex PROPN 3 appos
"""


def faults(text):
    """The names of the validator's errors and warnings."""
    report = io.StringIO()
    validator = Validator(lang="en", level=2, check_coref=True, output=report, args=Namespace(max_err=0))
    validator.validate_file_handle(io.StringIO(text, newline=None))
    return set(re.findall(r"\[L\d \w+ ([\w-]+)\]", report.getvalue()))


def output(documents):
    file = io.StringIO()
    write_results(map(Resolution, documents), "conllu", file)
    return file.getvalue()


def column(text, number):
    return [line.split("\t")[number] for line in text.split("\n") if "\t" in line]


@pytest.fixture
def resolved(cli, tmp_path):
    def run(lang, text):
        (tmp_path / "post.jsonl").write_text(json.dumps({"id": "1", "author": "a", "text": text}))
        done = cli("resolve", "post.jsonl", "--model", lang, "--to", "conllu")
        assert done.code == 0 and faults(done.out) == set()
        return done.out

    return run


def test_a_dropped_subject_is_part_of_a_whole_graph(resolved):
    text = resolved("es", "Marta llegó. Compró pan.")
    assert "0.1" in column(text, 0) and "_" not in column(text, 8)


def test_a_word_s_own_mention_comes_before_the_end_of_the_one_around_it(resolved):
    assert "Entity=(e1--1)e2)" in resolved("en", POSTS["en"][0])


def test_an_escape_character_stays_text(resolved):
    text = resolved("en", "\x1b[2JMarta left")
    assert "\x1b" not in text and "=\\u001B" in text
    assert read(text)[0].posts[0].text == "\x1b[2JMarta left"


def test_control_characters_are_spelled_out_in_columns_and_comments():
    [document] = read("# note = \x9b\n1\ta\x1bb\t\x07\tX\t_\t_\t0\troot\t_\t_\n")
    assert faults(text := output([document])) == set()
    assert "# note = \\x9b\n" in text and "# text = a\\x1bb\n1\ta\\x1bb\t\\x07\t" in text
    assert read(text)[0].posts == document.posts


def test_the_validator_rejects_bad_output(resolved):
    text = resolved("en", POSTS["en"][0])
    assert faults(text.replace("(e1--1)e2)", "e2)(e1--1)")) == {"spurious-entity-statement"}
    assert faults(text.replace("0:root", "_")) == {"unconnected-egraph"}
    assert {"non-unique-sent-id"} <= faults(text * 2)


@pytest.mark.parametrize("lang", POSTS)
def test_odd_text_is_valid_and_reads_back(lang):
    generator = random.Random(1)

    def odd(text):
        pieces = list(text)
        for _ in range(generator.randrange(6)):
            pieces.insert(generator.randint(0, len(pieces)), "".join(generator.choices(ODD, k=2)))
        return "".join(pieces)

    def thread():
        bodies = [*POSTS[lang], generator.choice(["", " \n"])]
        posts = [Post(str(n), odd(body), "0" if n else None, odd("ana")) for n, body in enumerate(bodies)]
        return Document(odd("same id"), posts)

    documents = [result.document for result in evocoref.load(lang).pipe(thread() for _ in range(40))]
    text = output(documents)
    assert faults(text) == set()
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e]", text)
    again = read(text)
    assert [one.posts for one in again] == [one.posts for one in documents]
    assert [sorted(texts(one)) for one in again] == [sorted(texts(one)) for one in documents]
    assert sum(len(one.chains) for one in again) > 20
    assert output(again) == text
    assert faults(output(again + documents)) == set()


def test_posts_that_no_parser_read_are_valid():
    document = Document("d", [Post("1", "Olá"), Post("2", "", "1")], "pt")
    assert faults(output([document])) == set()
    assert read(output([document]))[0].posts == document.posts


def test_conllu_input_gets_what_it_lacks():
    given = conllu(f"# sent_id = a/b c\n# text = another text{TREE}4.1 _ _") + conllu(f"# note = x{TREE}")
    assert faults(given) and faults(text := output(read(given) * 2)) == set()
    assert re.findall("# sent_id = (.*)", text) == ["a_b_c", "sample-2", "a_b_c.2", "sample-2.2"]
    assert "# text = the old dog Rex\n# raw_text = another text\n" in text and "# note = x" in text


@pytest.mark.parametrize(
    ("chains", "expected"),
    [
        ([[(2, (0, 1, 2)), (3, (2, 3))]], [["the old dog", "Rex"]]),
        ([[(0, (0, 1, 2)), (2, (1, 2, 3))]], [["the old dog", "old dog"]]),
        ([[(2, (2, 3))], [(3, (2, 3))]], [["dog Rex"], ["Rex"]]),
        ([[(3, (3,))], [(3, (3,))]], [["Rex"]]),
    ],
)
def test_mentions_that_corefud_forbids_are_cut_to_keep_their_heads(chains, expected):
    [document] = read(conllu(TREE))
    document.chains = [Chain([Mention(0, head, words) for head, words in chain]) for chain in chains]
    assert faults(text := output([document])) == set()
    assert texts(read(text)[0]) == expected


@pytest.mark.parametrize("name", ["en_gum/dev.conllu.gz", "es_ancora/official-dev.conllu.gz"])
def test_valid_gold_needs_no_completing(shared, name):
    gold = evocoref.read_documents([shared / "corpora" / name], gold=True)
    documents = [next(gold), next(gold)]
    assert faults(text := output(documents)) == set()
    assert text == written(documents)
