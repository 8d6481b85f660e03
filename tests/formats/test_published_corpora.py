import pytest

from evocoref import read_documents


@pytest.mark.parametrize(
    ("name", "counts"),  # documents, posts, words, chains, mentions
    [
        ("en_chat/Persuasion_dev.conllua.gz", (27, 549, 12198, 1583, 3281)),
        ("en_chat/light_dev.conllua.gz", (21, 315, 11824, 1360, 3512)),
        ("en_mudoco/messaging-dev.jsonlines.gz", (128, 707, 6322, 505, 1606)),
        ("en_email/train.conll.gz", (46, 384, 28835, 868, 4279)),
        ("en_gicoref/train.conll.gz", (91, 91, 62150, 751, 5047)),
        ("en_litbank/dev.conll.gz", (10, 10, 21018, 875, 2842)),
        ("en_winobias/train.conll.gz", (1584, 1584, 21680, 1584, 3198)),
        ("nl_openboek/dev.conll.gz", (1, 1, 10022, 1063, 2414)),
    ],
)
def test_a_corpus_is_read_as_published(shared, name, counts):
    documents = list(read_documents([shared / "corpora" / name], gold=True))
    words = [
        (word, document.posts[sentence.post].text)
        for document in documents
        for sentence in document.sentences
        for word in sentence.words
    ]
    chains = [chain for document in documents for chain in document.chains]
    posts = sum(len(document.posts) for document in documents)
    mentions = sum(len(chain.mentions) for chain in chains)
    assert (len(documents), posts, len(words), len(chains), mentions) == counts
    assert all(text[word.start : word.end] == word.form for word, text in words)
