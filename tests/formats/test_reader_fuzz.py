"""Any input gives well-formed documents or our own error."""

import gzip
import json
from contextlib import suppress

import pytest
from export_samples import EXPORTS, saved
from hypothesis import example, given
from hypothesis import strategies as st
from labelled_samples import conllu

from evocoref.errors import InputError
from evocoref.formats import ReadOptions, documents_from, read_documents
from evocoref.formats.readers import BUILT_IN

KEYS = """id id_str parent quoted text thread posts replies lang author created_at data includes users tweets
    referenced_tweets edit_history_tweet_ids type retweeted_status quoted_status content account reblog quote
    attributedTo contentMap $type uri record value embed post commit collection did time_us kind children body
    selftext link_id parent_id""".split()
WORDS = ["", "1", "2", "t1", "t3_1", "Listing", "Note", "retweeted", "replied_to", "app.bsky.feed.post"]
ODD = ["at://a/app.bsky.feed.post/1", "<![x", "\ud83d", "\0", "²", "0001-01-01T00:00+23:00", "9" * 5000]
SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(WORDS + ODD)
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=12,
)
CORPORA = [
    conllu("# newdoc\n1-2 del\n1 de Entity=(e1[1/2]--1)\n2 el Entity=(e1[2/2]\n2.1 1:x Entity=e1[2/2])"),
    conllu('# post = {"id": "1", "text": "Hola"}\n1 Hola NOUN 0 root Offsets=0:4|SpacesAfter=\\u0020'),
    "#begin document (a); part 000\na 0 0 My (1|(2)\na 0 1 dog 1)\n#end document\n",
    "[la [ministra]{2} de salud]{1} []{1}dijo",
]
SAMPLES = [path.read_bytes() for path in EXPORTS] + [text.encode() for text in CORPORA]
SPLICES = [
    b"",
    b'"',
    b"\n",
    b"\t",
    b",",
    b"[",
    b"]",
    b"{",
    b"}",
    b"(",
    b")",
    b"\\",
    b"\xff",
    b"\0",
    b"0",
    b"-",
]


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")

    def check(content, format=None):
        """Return the documents and the skipped faults, once they are found to be well formed."""
        options = ReadOptions(skip_bad=True, format=format)
        documents = list(read_documents([saved(folder, content)], gold=True, options=options))
        for document in documents:
            assert document.posts
            fields = [[post.id, post.author, post.text] for post in document.posts]
            json.dumps(fields, ensure_ascii=False).encode()
            if not document.sentences:
                assert len({post.id for post in document.posts}) == len(document.posts)
        assert all(str(fault).startswith(str(folder)) for fault in options.skipped)
        return documents, options.skipped

    return check


@pytest.mark.parametrize("format", [None, *BUILT_IN])
@given(st.binary() | st.binary().map(gzip.compress) | st.lists(st.sampled_from(SPLICES)).map(b"".join))
@example(b"\x1f\x8b")
@example(b"\xff\xfea")
def test_any_bytes(check, format, content):
    check(content, format)


def assert_some_are_read(inputs, check):
    """Fuzz, and fail if a reader passes by refusing everything."""
    readable = []

    @given(inputs)
    def fuzz(content):
        readable.append(bool(check(content)[0]))

    fuzz()
    assert sum(readable) >= 5


def spliced(content, edits):
    for start, length, splice in edits:
        start %= len(content) + 1
        content = content[:start] + splice + content[start + length :]
    return content


@pytest.mark.parametrize("sample", SAMPLES, ids=range(len(SAMPLES)))
def test_damaged_files(check, sample):
    documents, faults = check(sample)
    assert documents and not faults
    edit = st.tuples(st.integers(0, 3000), st.integers(0, 9), st.sampled_from(SPLICES))
    assert_some_are_read(st.lists(edit, max_size=4).map(lambda edits: spliced(sample, edits)), check)


def places(value):
    pending = [value]
    while pending:
        value = pending.pop()
        for key in value if isinstance(value, dict) else range(len(value) if isinstance(value, list) else 0):
            yield value, key
            pending.append(value[key])


@pytest.mark.parametrize(
    "path", [path for path in EXPORTS if path.stem != "posts"], ids=lambda path: path.name
)
def test_exports_with_values_of_the_wrong_type(check, path):
    def edited(edits):
        export = json.loads(path.read_bytes())
        spots = list(places(export))
        for number, new_key, value in edits:
            holder, key = spots[number % len(spots)]
            holder[new_key if new_key and isinstance(holder, dict) else key] = value
        return json.dumps(export)

    edit = st.tuples(st.integers(0, 200), st.none() | st.sampled_from(KEYS), VALUES)
    assert_some_are_read(st.lists(edit, max_size=4).map(edited), check)


@given(st.lists(st.dictionaries(st.sampled_from(KEYS[:11]), VALUES) | VALUES, max_size=5))
def test_any_values_spoil_no_sound_post_before_them(check, values):
    sound = {"id": "sound", "text": "Marta came."}
    documents, _ = check(json.dumps([sound, *values]), "json")
    assert "Marta came." in [post.text for document in documents for post in document.posts]
    with suppress(InputError):
        assert all(document.posts for document in documents_from(values))


@pytest.mark.parametrize("key", ["text", "$type", "uri", "parent_id", "x"])
def test_nesting_near_the_limit_gives_a_post_or_a_fault(check, key):
    for depth in range(850, 1000, 3):
        documents, faults = check(f'{{"body": "a", "{key}": {"[" * depth}{"]" * depth}}}')
        assert len(documents) + len(faults) == 1


@pytest.mark.parametrize(
    ("row", "text"),
    [("1 A SpacesAfter=\\uD83D", "A\\uD83D"), ('# post = {"id": "1", "text": "A \\ud83d"}\n1 A', "A \ufffd")],
)
def test_half_an_emoji_in_a_corpus(check, row, text):
    [document], _ = check(conllu(row))
    assert document.posts[0].text == text
