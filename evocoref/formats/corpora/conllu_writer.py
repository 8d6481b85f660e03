"""Writing CorefUD CoNLL-U."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count
from typing import IO

from evocoref.document import ROOT, Chain, Document, EmptyNode, Mention, Post, Sentence, Word
from evocoref.errors import EvocorefError
from evocoref.formats.corpora import conllu_completion as completion
from evocoref.formats.corpora.conllu_text import (
    clean_rows,
    comment_parts,
    safe_json,
    safe_text,
    sentence_text,
)
from evocoref.formats.corpora.entities import FIELDS, EntityMentions, entity_values, nodes_of
from evocoref.formats.corpora.spacing import SPACING, drop_misc_items, escape, surface_tokens, word_spans
from evocoref.formats.corpora.turns import post_comment

Spacing = dict[int, list[str]]  # MISC items, by the id() of a word or a multiword token
Splits = dict[Mention, list[str]]  # the relations of `SplitAnte`, by a plural's first mention
Block = tuple[list[str], list[list[str]]]  # a sentence's comments, and the columns of its lines

# Comments that we write afresh, or that name the entities of the file that was read.
_REPLACED = {"newdoc", "newdoc id", "global.Entity", "meta::salientEntities"}
_REPLACED_IN_POSTS = {*_REPLACED, "lang", "post", "sent_id", "speaker", "text"}
# A sentence must have a word, so this stands in for a post without any. udapi knows `Empty=Yes` too.
_PLACEHOLDER = ("1", "_", "_", "X", "_", "_", "0", "root", "_", "Empty=Yes")


def write_conllu(documents: Iterable[Document], file: IO[str], complete: bool = False) -> None:
    """Write parsed documents with their chains. Entity ids are unique through the file.

    With `complete`, meet UD's validator too: add DEPS, texts and unique sentence ids, and uncross mentions.
    """
    entities, ids = count(1), completion.SentenceIds()
    for number, document in enumerate(documents):
        mentions, splits = _entities(document, entities)
        if complete:
            mentions.update({index: completion.untangled(found) for index, found in mentions.items()})
        notes = [comment_parts(comment) for sentence in document.sentences for comment in sentence.comments]
        if notes and not any(name == "post" and value.startswith("{") for name, value in notes):
            blocks = _as_read(document, mentions, splits, is_first=number == 0)
        else:
            blocks = _as_posts(document, mentions, splits)
        for place, (comments, rows) in enumerate(blocks, 1):
            comments = list(map(safe_text, comments))
            if complete:
                default_id = f"{safe_text(document.id)}-{place}"
                comments = completion.complete_comments(comments, rows, ids, default_id)
                completion.complete_graph(rows)
            file.write("\n".join([*comments, *map("\t".join, rows)]) + "\n\n")


def _entities(document: Document, numbers: Iterator[int]) -> tuple[dict[int, EntityMentions], Splits]:
    """Give an entity id to each chain and each lone split antecedent. Mentions are listed by sentence."""
    unchained = {m.mention: None for chain in document.chains for m in chain.members if m.chain is None}
    chains = [*document.chains, *(Chain([mention]) for mention in unchained)]
    mentions: dict[int, EntityMentions] = defaultdict(list)
    ids = {}
    for chain, number in zip(chains, numbers, strict=False):
        etype = re.sub(r"[-()|\s]", "_", chain.etype)
        for mention in chain.mentions:
            if mention.variable:
                raise EvocorefError(f"CoNLL-U cannot hold the graph nodes of {document.id}: use --to json")
            ids[mention] = f"e{number}"
            mentions[mention.sentence].append((ids[mention], etype, mention))
    plurals = ((chain.mentions[0], chain.members) for chain in chains if chain.members)
    splits = {first: [f"{ids[m.mention]}<{ids[first]}" for m in members] for first, members in plurals}
    return mentions, splits


def _as_read(
    document: Document, mentions: dict[int, EntityMentions], splits: Splits, is_first: bool
) -> Iterator[Block]:
    """Write a document that was read from CoNLL-U, with its original comments and spacing."""
    for index, sentence in enumerate(document.sentences):
        header = []
        if index == 0:
            named = [(comment_parts(comment)[0], comment) for comment in sentence.comments]
            header = [comment for name, comment in named if name in ("newdoc", "newdoc id")]
            if not header and not is_first:
                header.append(f"# newdoc id = {document.id}")
            header.append(f"# global.Entity = {FIELDS}")
            if document.lang and not any(name in ("lang", "meta::lang") for name, _ in named):
                header.append(f"# lang = {document.lang}")
        yield [*header, *_comments(sentence, _REPLACED)], _rows(sentence, mentions[index], splits, None)


def _as_posts(document: Document, mentions: dict[int, EntityMentions], splits: Splits) -> Iterator[Block]:
    """Write a document with `# post` comments, so that reading it back gives the same thread."""
    name = safe_text(document.id).strip()
    header = [f"# newdoc id = {name}", f"# global.Entity = {FIELDS}"]
    header += [f"# lang = {document.lang}"] if document.lang else []
    prefix = completion.as_sentence_id(name)
    indexes: list[list[int]] = [[] for _ in document.posts]
    for index, sentence in enumerate(document.sentences):
        if sentence.words:
            indexes[sentence.post].append(index)
    for number, (post, sentences) in enumerate(zip(document.posts, indexes, strict=True), 1):
        spacing, spelled_out = _spacing(post, [document.sentences[index] for index in sentences])
        header.append(safe_json(post_comment(post, with_text=not spelled_out)))
        if not sentences:
            yield [*header, f"# sent_id = {prefix}-post{number}", "# text = _"], [list(_PLACEHOLDER)]
            header = []
        for index in sentences:
            sentence = document.sentences[index]
            rows = _rows(sentence, mentions[index], splits, spacing)
            header.append(f"# sent_id = {sentence.id or f'{prefix}-{index + 1}'}")
            header += [f"# speaker = {post.author}"] if post.author else []
            header += [*_comments(sentence, _REPLACED_IN_POSTS), f"# text = {sentence_text(rows)}"]
            yield header, rows
            header = []


def _comments(sentence: Sentence, replaced: set[str]) -> list[str]:
    return [comment for comment in sentence.comments if comment_parts(comment)[0] not in replaced]


def _spacing(post: Post, sentences: list[Sentence]) -> tuple[Spacing, bool]:
    """Return the MISC items that place a post's words, and whether its tokens spell out its text."""
    tokens = [pair for sentence in sentences for pair in surface_tokens(sentence)]
    starts = [words[0].start for _, words in tokens] + [len(post.text)]
    spelled_out = bool(tokens or not post.text) and all(
        words[-1].end <= following and post.text[start : words[-1].end] == token.form != ""
        for (token, words), start, following in zip(tokens, starts, starts[1:], strict=False)
    )
    spacing: Spacing = defaultdict(list)
    for number, (token, words) in enumerate(tokens):
        before = post.text[: starts[0]] if number == 0 else ""
        after, is_last = post.text[words[-1].end : starts[number + 1]], number == len(tokens) - 1
        if before:
            spacing[id(token)].append(f"SpacesBefore={escape(before)}")
        if after != ("" if is_last else " "):
            spacing[id(token)].append(f"SpacesAfter={escape(after)}" if after else "SpaceAfter=No")
        for word, span in zip(words, word_spans(token.form, words, starts[number]), strict=True):
            if not spelled_out or span != (word.start, word.end):
                spacing[id(word)].append(f"Offsets={word.start}:{word.end}")
    return spacing, spelled_out


def _rows(
    sentence: Sentence, mentions: EntityMentions, splits: Splits, spacing: Spacing | None
) -> list[list[str]]:
    def misc(kept: str, owner: object, *items: str) -> str:
        placed = [kept] if spacing is None else [drop_misc_items(kept, SPACING), *spacing.get(id(owner), ())]
        return "|".join(item for item in (*items, *placed) if item)

    ranks = _ranks(sentence, mentions)
    nodes, rows = nodes_of(sentence, ranks), []
    brackets = entity_values(mentions, nodes)
    split_at: dict[int | EmptyNode | None, list[str]] = defaultdict(list)
    for _, _, mention in mentions:
        if mention in splits:
            split_at[mention.words[0] if mention.words else mention.zero] += splits[mention]
    tokens = {token.first: token for token in sentence.tokens}
    for position, node in enumerate(nodes):
        entity = f"Entity={brackets[position]}" if position in brackets else ""
        if node in split_at:
            entity += f"|SplitAnte={','.join(split_at[node])}"
        if isinstance(node, EmptyNode):
            deps = "|".join(f"{parent}:{relation}" for parent, relation in node.deps)
            kept = node.columns[9] if node.columns and node.columns[9] != "_" else ""
            columns = node.columns[1:9] or (*[""] * 7, deps)
            rows.append([f"{node.after}.{ranks[node]}", *columns, "|".join(filter(None, (entity, kept)))])
            continue
        if token := tokens.get(node):
            token_id = f"{token.first + 1}-{token.last + 1}"
            rows.append([token_id, token.form, *[""] * 7, misc(token.misc, token)])
        word = sentence.words[node]
        extras = word.entity and f"NE={word.entity}", word.norm and f"Norm={escape(word.norm)}"
        rows.append([str(node + 1), *_word_columns(word), misc(word.misc, word, entity, *extras)])
    clean_rows(rows)
    return rows


def _ranks(sentence: Sentence, mentions: EntityMentions) -> dict[EmptyNode, int]:
    """Number the empty nodes after each word. New ones follow those that were read."""
    ranks = {node: node.rank for node in sentence.empties}
    highest: dict[int, int] = defaultdict(int)
    for node in ranks:
        highest[node.after] = max(highest[node.after], node.rank)
    used = (node for _, _, mention in mentions for node in (mention.zero, *mention.empties) if node)
    for node in sorted(used, key=lambda node: node.rank):
        if node not in ranks:
            highest[node.after] += 1
            ranks[node] = highest[node.after]
    return ranks


def _word_columns(word: Word) -> tuple[str, ...]:
    pairs = (
        f"{name}={','.join(sorted(value.split(','), key=str.lower))}" for name, value in word.feats.items()
    )
    feats = "|".join(sorted(pairs, key=str.lower))
    head = str(word.head + 1) if word.deprel or word.head != ROOT else ""
    return word.form, word.lemma, word.upos, word.xpos, feats, head, word.deprel, word.deps
