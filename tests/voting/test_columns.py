import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from evocoref.voting import Labels, agreement, band, cases
from evocoref.voting.columns import WordSets

labels = st.sampled_from(["", "a", "b", "c"])
word_sets = st.frozensets(st.sampled_from([f"w{n}" for n in range(200)]), max_size=30)


@given(st.lists(st.tuples(labels, labels), min_size=1))
def test_labels_compare_as_their_strings(pairs):
    first, second = (Labels.of(column) for column in zip(*pairs, strict=True))
    found = agreement(first, second)
    expected = ["unknown" if "" in pair else "same" if pair[0] == pair[1] else "differ" for pair in pairs]
    assert [found.names[code] for code in found.codes] == expected
    assert (first == "a").tolist() == [a == "a" for a, _ in pairs]
    assert not (first == "absent").any()


@given(st.lists(st.tuples(word_sets, word_sets), min_size=1, max_size=10))
def test_word_sets_behave_as_sets_despite_shared_bits(pairs):
    first, second = (WordSets.of(column) for column in zip(*pairs, strict=True))
    assert first.overlaps(second).tolist() == [bool(a & b) for a, b in pairs]
    assert first.within(second).tolist() == [bool(a) and a <= b for a, b in pairs]


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1))
def test_the_first_case_that_holds_wins(rows):
    first, second = np.array(rows).T
    found = cases("neither", first=first, second=second)
    assert [found.names[code] for code in found.codes] == [
        "first" if a else "second" if b else "neither" for a, b in rows
    ]


def test_bands_are_named_for_their_starts():
    found = band(np.array([-1, 0, 1, 2, 4, 5, 99]), 0, 1, 2, 5)
    assert [found.names[code] for code in found.codes] == ["0", "0", "1", "2+", "2+", "5+", "5+"]
