import re
from dataclasses import replace

import pytest
import udapi
from hypothesis import given
from hypothesis import strategies as st
from labelled_samples import conllu, read, texts, written

from evocoref.document import ROOT, Chain, Document, EmptyNode, Mention, Post, Sentence, Token, Word
from evocoref.errors import EvocorefError, InputError
from evocoref.formats.corpora.heads import assign_heads
from evocoref.runtime.files import read_lines

DIALOGUE = conllu("""
    # newdoc id = chat
    # global.Entity = eid-etype-head-other
    # meta::lang = es
    # sent_id = chat-1
    # speaker = Ana
    # addressee = Beto
    1 Vengo VERB 0 root
    2-3 del
    2 de ADP 4 case
    3 el DET 4 det Entity=(e1-place-2
    4 puente NOUN 1 obl Entity=e1)|NE=B-place|Gloss=a=b|SpaceAfter=No
    5 . PUNCT 1 punct

    # sent_id = chat-2
    # speaker = Beto
    1 No ADV 2 advmod
    1.1 3:nsubj|2:nsubj Entity=(e1-place-1)
    2 ta AUX 3 cop Norm=está
    3 listo ADJ 0 root

    # sent_id = chat-3
    # speaker = Beto
    1 Obras NOUN 2 nsubj Entity=(e2[1/2]--1)
    2 hay VERB 0 root
    3 muy ADV 4 advmod Entity=(e2[2/2]--1
    4 lentas ADJ 1 amod Entity=e2[2/2])
""")


def oracle(text):
    """Each chain's mentions as udapi reads them: (sentence, ids of the nodes, id of the head)."""
    document = udapi.Document()
    document.from_conllu_string(text)
    return sorted(
        sorted(
            (mention.head.root.sent_id, [node.ord for node in mention.words], mention.head.ord)
            for mention in entity.mentions
        )
        for entity in document.coref_entities
    )


def test_speaker_turns_become_a_thread():
    [document] = read(DIALOGUE)
    assert (document.id, document.lang) == ("chat", "es")
    assert document.posts == [
        Post("1", "Vengo del puente.", None, "Ana", addressee="Beto"),
        Post("2", "No ta listo Obras hay muy lentas", "1", "Beto"),
    ]
    assert [(word.start, word.end) for word in document.sentences[0].words[1:4]] == [(6, 8), (8, 9), (10, 16)]
    bridge = document.sentences[0].words[3]
    assert (bridge.entity, bridge.misc) == ("B-place", "Gloss=a=b|SpaceAfter=No")
    assert document.sentences[1].words[1].norm == "está"


def test_zeros_and_discontinuous_mentions():
    zero = EmptyNode(1, 1, (("3", "nsubj"), ("2", "nsubj")))
    assert read(DIALOGUE)[0].chains == [
        Chain([Mention(0, 3, (2, 3)), Mention(1, 2, zero=zero)], etype="place"),
        Chain([Mention(2, 0, (0, 2, 3))]),
    ]


def test_writing_keeps_the_file():
    assert written(read(DIALOGUE)) == DIALOGUE


def test_a_file_as_people_save_it():
    untidy = DIALOGUE.replace("\n\n", "\n \n\n").rstrip().replace("\n", "\r\n")
    assert read(untidy) == read(DIALOGUE)


def test_without_a_head_field_heads_come_from_the_tree_and_ids_restart():
    one = """
        # newdoc
        # global.Entity = GRP-etype-infstat
        1 the DET 2 det Entity=(1-animal-new|Bridge=2<1
        2 dog NOUN 0 root Entity=1)|SplitAnte=2<1,3<1
    """
    documents = read(conllu(one) * 2)
    assert [document.id for document in documents] == ["sample-1", "sample-2"]
    assert [document.chains for document in documents] == [
        [Chain([Mention(0, 1, (0, 1))], etype="animal")]
    ] * 2
    assert re.findall(r"\t(\S*=\S*)\n", written(documents)) == [
        *("Entity=(e1-animal-2", "Entity=e1)"),
        *("Entity=(e2-animal-2", "Entity=e2)"),
    ]


def test_a_head_stays_unknown_until_there_is_a_tree():
    [document] = read(conllu("1 the Entity=(e1\n2 dog Entity=e1)"))
    assert (document.id, document.sentences[0].parsed) == ("sample", False)
    assign_heads(document)
    assert document.chains[0].mentions[0].head == ROOT
    assert read(written([document]))[0].chains == document.chains
    document.sentences = read(conllu("1 the DET 2 det\n2 dog NOUN 0 root"))[0].sentences
    assign_heads(document)
    assert document.chains[0].mentions[0].head == 1


def test_a_mention_that_runs_into_the_next_sentence_is_cut():
    [document] = read(conllu("1 see\n2 Mr. Entity=(e1--2\n\n1 Smith Entity=e1)"))
    assert document.chains == [Chain([Mention(0, 1, (1,))])]


def test_a_new_zero_is_ranked_after_the_sentence_s_own():
    [document] = read(DIALOGUE)
    zero = Mention(1, 2, zero=EmptyNode(1, 1, (("3", "nsubj"),)))
    text = written([replace(document, chains=[Chain([Mention(0, 3, (3,)), zero, Mention(1, 2, (0, 1, 2))])])])
    assert oracle(text) == [[("chat-1", [4], 4), ("chat-2", [1, 1.1, 1.2, 2, 3], 3), ("chat-2", [1.2], 1.2)]]
    assert "1.2\t_\t_\t_\t_\t_\t_\t_\t3:nsubj\tEntity=(e1--1)" in text


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("1 a b c\n", 1, "10 columns"),
        (conllu("1 a\n1 b"), 2, "blank line missing"),
        (conllu("1 a\n2.1 _"), 2, "out of order"),
        (conllu("1 a X 7 dep\n2 b"), 1, "word 7"),
        (conllu("1-3 ab\n1 a\n2 b"), 1, "word 3"),
        (conllu("1 a X x dep"), 1, "HEAD"),
        (conllu("1 a\n2 b Entity=(e1-x-1"), 2, "never finished"),
        (conllu("1 a Entity=(e1[1/2]-x-1)"), 1, "never finished"),
        (conllu("1 a Entity=e1)"), 1, "never opened"),
        (conllu("1 a Entity=(e1[2/2]-x-1)"), 1, "part before"),
        (conllu("1 a Entity=e1"), 1, "cannot read"),
        (conllu('# post = {"id": 1}\n1 a'), 1, "post comment"),
        (conllu('# post = {"id": "1"}\n1 a Offsets=0:9'), 2, "Offsets"),
    ],
)
def test_faults_name_their_line(text, line, cause):
    with pytest.raises(InputError, match=cause) as error:
        read(text)
    assert (error.value.source, error.value.line) == ("sample.conllu", line)


@given(st.data())
def test_a_damaged_file_gives_documents_or_our_own_error(data):
    pieces = re.split(r"([\t\n|()=-])", DIALOGUE)
    for _ in range(data.draw(st.integers(0, 4))):
        position = data.draw(st.integers(0, len(pieces) - 1))
        pieces[position] = data.draw(st.sampled_from(["", "0", "9", "0.1", "²", *sorted(set(pieces))]))
    try:
        documents = read("".join(pieces))
    except InputError as error:
        assert error.line and "".join(pieces) != DIALOGUE
    else:
        assert [texts(again) for again in read(written(documents))] == [texts(one) for one in documents]


def test_graph_nodes_are_refused():
    with pytest.raises(EvocorefError, match="--to json"):
        written([Document("d", [], chains=[Chain([Mention(0, 0, variable="x")])])])


@st.composite
def threads(draw):
    """Parsed posts with awkward texts, some of whose words do not spell them out."""
    document = Document("a thread", [], draw(st.sampled_from(["es", None])))
    names = st.none() | st.text('a "=\n', min_size=1, max_size=3)
    for number in range(draw(st.integers(1, 4))):
        text = draw(st.text("ab_#|\\😂 \n\r\t\u00a0\u2028", max_size=12))
        parent = draw(st.sampled_from([None, *(post.id for post in document.posts)]))
        document.posts.append(Post(f"p {number}", text, parent, *(draw(names) for _ in range(5))))
        sentence = None
        for found in re.finditer(r"\S{1,3}", text):
            if sentence is None or draw(st.booleans()):
                document.sentences.append(sentence := Sentence(number, []))
            start, end = found.span()
            shape = draw(st.sampled_from(["plain"] * 4 + ["split", "skipped", "respelled"]))
            if shape == "split" and end - start > 1:
                sentence.tokens.append(Token(len(sentence.words), len(sentence.words) + 1, found[0]))
                sentence.words += [Word("de", start, start + 1), Word("el", start + 1, end)]
            elif shape != "skipped" or not sentence.words:
                form = "other" if shape == "respelled" else found[0]
                sentence.words.append(
                    Word(form, start, end, "x", "X", {"A": "b"}, ROOT, "root", "B-place", "a| b")
                )
    for number, sentence in enumerate(document.sentences):
        words = tuple(sorted(draw(st.sets(st.integers(0, len(sentence.words) - 1), min_size=1))))
        document.chains.append(Chain([Mention(number, draw(st.sampled_from(words)), words)]))
    return document


@given(threads())
def test_posts_come_back_exactly(document):
    text = written([document])
    [again] = read(text)
    assert written([again]) == text
    again.sentences = [replace(sentence, id="", comments=[]) for sentence in again.sentences]
    assert replace(again, source="") == document
    assert len(oracle(text)) == len(document.chains)


@pytest.mark.parametrize("name", ["en_gum/dev.conllu.gz", "es_ancora/dev.conllu.gz"])
def test_udapi_reads_the_same_chains_from_what_we_write(shared, name):
    text = "# newdoc".join("".join(read_lines(shared / "corpora" / name)).split("# newdoc")[:7])
    ours = written(read(text))
    assert oracle(ours) == oracle(text) != []

    def unlabelled(conllu_text):
        return re.sub(r"\t_\n", "\t\n", re.sub(r"\|?Entity=[^|\n]*", "", conllu_text)).replace("\t|", "\t")

    assert unlabelled(ours) == unlabelled(text)


def test_gum_as_published(shared):
    text = "".join(read_lines(shared / "corpora/formats/GUM_podcast_wrestling.conllu"))
    [document] = read(text)
    assert {post.author for post in document.posts} == {"Dave", "Alex"}
    assert document.posts[0].text.startswith("Good evening everybody and welcome to Beyond the Mat! The")
    ours = written([document])
    spans = [[sorted(span[:2] for span in chain) for chain in oracle(version)] for version in (text, ours)]
    assert sorted(spans[0]) == sorted(spans[1])
    show = document.chains[2].mentions[0]
    assert document.sentences[show.sentence].words[show.head].form == "show"
    assert "Bridge=" in text and "Bridge=" not in ours
