import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from labelled_samples import read, read_saved, texts, turns, written

from evocoref.document import ROOT
from evocoref.errors import InputError
from evocoref.formats.corpora.universal_anaphora import read_universal_anaphora
from evocoref.formats.options import ReadOptions

COLUMNS = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC IDENTITY BRIDGING DISCOURSE_DEIXIS"


def ua(text):
    """Universal Anaphora from rows of `ID FORM [IDENTITY [BRIDGING [DISCOURSE_DEIXIS]]]`."""
    lines = [f"# global.columns = {COLUMNS}"]
    for line in text.replace("E=", "EntityID=").replace("M=", "MarkableID=").strip().split("\n"):
        if line and not line.startswith("#"):
            number, form, *labels = line.split()
            line = "\t".join([number, form, *"_" * 8, *[*labels, "_", "_", "_"][:3]])
        lines.append(line)
    return "\n".join(lines) + "\n"


CHAT = ua("""
# newdoc id = chat
# setting
1 A (E=1|M=m1|Min=2
2 shed )

# turn_id = t1
# speaker = Ana
3 My (E=2|M=m2|Min=4(E=3|M=m3) _ (E=1-DD|M=dd1|Min=3,5
4 kiln )
5 cracked _ _ )
6 .

7 It (E=4-Pseudo|M=m4|SemType=expletive)
8 snowed
9 on
10 it (E=2|M=m5)
11 !

# turn_id = t2
# speaker = Beto
12 That (E=5|M=m6) _ (E=1-DD|M=m6)
13 chips
14 the (E=6|M=m7 (M=m7|Rel=poss|MentionAnchor=m2|EntityAnchor=2
15 lid ) )
""")


def test_turns_are_posts_that_reply_to_the_one_before(tmp_path):
    [document] = read_saved(tmp_path, CHAT)
    assert document.id == "chat"
    assert turns(document) == [
        (None, "A shed"),
        ("Ana", "My kiln cracked. It snowed on it!"),
        ("Beto", "That chips the lid"),
    ]
    assert [post.parent for post in document.posts] == [None, "1", "2"]


def test_dummy_pronouns_clauses_and_bridging_make_no_link(tmp_path):
    [document] = read_saved(tmp_path, CHAT)
    assert texts(document) == [["A shed"], ["My kiln", "it"], ["My"], ["That"], ["the lid"]]


def test_turns_and_chains_survive_conllu(tmp_path):
    [document] = read_saved(tmp_path, CHAT)
    [again] = read(written([document]))
    assert (again.posts, texts(again)) == (document.posts, texts(document))


@pytest.mark.parametrize(("given", "head"), [("4", 1), ("4,4", 1), ("3,4", ROOT), ("1", ROOT), ("x", ROOT)])
def test_min_is_the_head_only_if_it_is_one_word_of_the_mention(tmp_path, given, head):
    [document] = read_saved(tmp_path, CHAT.replace("Min=4", f"Min={given}"))
    assert document.chains[1].mentions[0].head == head


@pytest.mark.parametrize(
    ("rows", "spans"),
    [
        ("1 a (E=1|M=m1)\n2 b\n3 c (E=1|M=m1)", [[(0, 2)]]),
        ("1 a (E=1|M=m1\n2 b (E=2|M=m2\n3 c m1)\n4 d m2)", [[(0, 1, 2)], [(1, 2, 3)]]),
        ("1 a\n2 b (E=1|M=m1\n\n3 c )", [[(1,)]]),
        ("1 a (E=1|M=m1|ElementOf=2)\n2 b (E=2|M=m2)", [[(0,)], [(1,)]]),
        ("1 a (E=1-Pseudo|M=m1)\n2 b (E=1-Pseudo|M=m2)", []),
    ],
    ids=["discontinuous", "crossing", "past its sentence", "split antecedent", "two dummies"],
)
def test_shapes_of_markables(tmp_path, rows, spans):
    [document] = read_saved(tmp_path, ua(rows))
    assert [[mention.words for mention in chain.mentions] for chain in document.chains] == spans


@pytest.mark.parametrize(
    "text",
    [
        CHAT.replace("\t", "   "),
        "\ufeff" + CHAT.replace("\n", " \r\n"),
        CHAT.partition("\n")[2],
        CHAT.rstrip(),
    ],
    ids=["spaces", "windows", "no header", "no last newline"],
)
def test_other_ways_of_saving_give_the_same_document(tmp_path, text):
    assert read_saved(tmp_path, text) == read_saved(tmp_path, CHAT)


@pytest.mark.parametrize(
    ("rows", "line", "cause"),
    [
        ("1 a\n2 b (E=1|M=m1\n3 c", 3, "m1 opens here and is never finished"),
        ("1 a )", 2, "never opened"),
        ("1 a (E=1)", 2, "needs an EntityID and a MarkableID"),
        ("1 a (E=1|M=m1)\n2 b (E=2|M=m1)", 3, "m1 already belongs to entity 1"),
        ("1 a 7", 2, "cannot read '7' as IDENTITY"),
        ("1 a\n3 b", 3, "word 2 is next"),
        ("1 a\n1.1 b", 3, "Empty nodes"),
        ("1 a " + "(E=1|M=m1" * 101, 2, "limit of 100"),
    ],
)
def test_faults_name_file_line_and_cause(tmp_path, rows, line, cause):
    with pytest.raises(InputError, match=rf"sample\.txt\D+{line}\b.*{cause}"):
        read_saved(tmp_path, ua(rows))


def test_a_short_line_is_a_fault(tmp_path):
    with pytest.raises(InputError, match=r"sample\.txt\D+3\b.*this line has 2 columns"):
        read_saved(tmp_path, ua("1 a") + "2\tb\n")


def test_skip_bad_loses_only_the_faulty_document(tmp_path):
    text = ua("# newdoc id = bad\n1 a )\n") + CHAT
    assert [document.id for document in read_saved(tmp_path, text, skip_bad=True)] == ["chat"]


@given(st.lists(st.sampled_from(CHAT.split("\n"))))
@example(CHAT.split("\n"))
def test_lines_in_any_order_give_documents_or_our_own_error(lines):
    try:
        documents = list(read_universal_anaphora(lines, "sample", ReadOptions()))
    except InputError as error:
        assert 1 <= error.line <= len(lines) and "\n".join(lines) != CHAT
    else:
        assert all(text for document in documents for chain in texts(document) for text in chain)
