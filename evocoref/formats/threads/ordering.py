"""Putting the posts of one conversation in reading order."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from evocoref.document import Document
from evocoref.errors import InputError
from evocoref.formats.entries import Entry

MAX_THREAD_POSTS = 200_000
ID_PREFIXES = {"reddit": "^t[13]_", "bluesky": "^at://.*/", "telegram": "^.*/"}


@dataclass(eq=False, slots=True)
class PostNode:
    """An entry, linked to its parent and to the post that it quotes, if those are in the input."""

    entry: Entry
    parent: "PostNode | None" = field(default=None, repr=False)
    quoted: "PostNode | None" = field(default=None, repr=False)


def natural_key(name: str) -> str:
    """Return a key under which "9" sorts before "10"."""
    return re.sub("[0-9]+", lambda digits: f"{len(digits[0]):04}{digits[0]}", name)


def count_words(text: str) -> int:
    """Count the words, leaving out links, handles, hashtags and emoji."""
    return sum(word[0].isalpha() and "://" not in word for word in text.split())


def short_id(name: str, platform: str) -> str:
    return (re.sub(ID_PREFIXES[platform], "", name) or name) if platform in ID_PREFIXES else name


def linked_by_id(entries: list[Entry]) -> list[PostNode]:
    """Link posts that are known to form one document."""
    nodes = [PostNode(entry) for entry in entries]
    by_id = {node.entry.post.id: node for node in reversed(nodes)}
    for node in nodes:
        post = node.entry.post
        by_id[post.id] = node  # of several posts with one id, a reply means the latest
        node.parent = by_id.get(post.parent) if post.parent else None
        node.quoted = by_id.get(post.quoted) if post.quoted else None
    return nodes


def build_document(nodes: list[PostNode]) -> Document:
    """Order the posts, and give them short ids that are unique in the document."""
    if len(nodes) > MAX_THREAD_POSTS:
        entry = nodes[0].entry
        cause = f"the thread of post {entry.post.id} has more than the limit of {MAX_THREAD_POSTS:,} posts"
        raise InputError(entry.source, entry.line, f"{cause}. Split it, or check the thread column")
    for node in nodes:  # some exports mark a root as the parent of itself
        if node.parent is node:
            node.parent = node.entry.post.parent = None
        if node.quoted is node:
            node.quoted = node.entry.post.quoted = None
    nodes = _reading_order(nodes)
    _shorten_ids(nodes)
    _tell_authors_apart([node.entry for node in nodes])
    first = nodes[0].entry
    posts = [node.entry.post for node in nodes]
    threads = (short_id(node.entry.thread, node.entry.platform) for node in nodes if node.entry.thread)
    words: Counter[str] = Counter()
    for post in posts:
        if post.lang:
            words[post.lang] += count_words(post.text)
    lang = max(words, key=words.__getitem__, default=None)
    return Document(next(threads, first.post.id), posts, lang, source=first.source)


def _tell_authors_apart(entries: list[Entry]) -> None:
    """Add the account to an author's name, where two accounts in the thread share that name."""
    accounts = defaultdict(set)
    for entry in entries:
        accounts[entry.post.author].add(entry.account)
    for entry in entries:
        if (author := entry.post.author) and entry.account and len(accounts[author] - {""}) > 1:
            is_address = entry.account.partition("@")[0] == author
            entry.post.author = entry.account if is_address else f"{author} ({entry.account})"


def _sibling_key(node: PostNode) -> tuple[float, int, str, str, str]:
    entry, post = node.entry, node.entry.post
    name = short_id(post.id, entry.platform)
    time = math.inf if entry.time is None else entry.time
    if entry.platform in ID_PREFIXES:  # their ids are in base 36 or 32, so a shorter one is earlier
        return time, len(name), name, post.id, post.text
    return time, 0, natural_key(name), post.author or "", post.text


def _reading_order(nodes: list[PostNode]) -> list[PostNode]:
    """Sort posts depth first. A post comes after both its parent and the post that it quotes."""
    nodes = sorted(nodes, key=_sibling_key)
    followers: defaultdict[PostNode, list[PostNode]] = defaultdict(list)
    unplaced_links: Counter[PostNode] = Counter()
    for link in ("parent", "quoted"):  # so that replies come before quotes
        for node in nodes:
            if earlier := getattr(node, link):
                followers[earlier].append(node)
                unplaced_links[node] += 1
    roots: dict[str | None, list[PostNode]] = {None: []}  # the replies to one missing post stay together
    for node in nodes:
        if not unplaced_links[node]:
            roots.setdefault(node.entry.post.parent, []).append(node)
    pending = [node for group in roots.values() for node in group][::-1]
    ordered = []
    while pending:
        ordered.append(node := pending.pop())
        for follower in reversed(followers[node]):
            unplaced_links[follower] -= 1
            if not unplaced_links[follower]:
                pending.append(follower)
    if len(ordered) < len(nodes):
        raise _cycle_error([node for node in nodes if unplaced_links[node]])
    return ordered


def _cycle_error(stuck: list[PostNode]) -> InputError:
    unplaced, steps, node = set(stuck), dict[PostNode, int](), stuck[0]
    while node not in steps:
        steps[node] = len(steps)
        node = next(earlier for earlier in (node.parent, node.quoted) if earlier and earlier in unplaced)
    cycle = [each.entry.post.id for each in [*steps, node][steps[node] :]]
    shown = " -> ".join(cycle if len(cycle) <= 8 else [*cycle[:6], "...", cycle[-1]])
    cause = f"posts reply to or quote one another in a cycle ({shown}). Clear the link of the first of them"
    return InputError(node.entry.source, node.entry.line, cause)


def _shorten_ids(nodes: list[PostNode]) -> None:
    """Drop a platform's id prefix where that stays unambiguous, and number the posts that share an id."""
    full_ids: defaultdict[str, set[str]] = defaultdict(set)  # by short id
    absent = set()
    for node in nodes:
        post = node.entry.post
        for name in filter(None, (post.id, post.parent, post.quoted)):
            full_ids[short_id(name, node.entry.platform)].add(name)
        absent |= {None if node.parent else post.parent, None if node.quoted else post.quoted}

    def shortened(name: str, node: PostNode) -> str:
        short = short_id(name, node.entry.platform)
        return short if len(full_ids[short]) == 1 else name

    uses = Counter(name for name in absent if name)
    for node in nodes:  # in reading order, so a post's parent and quote already have their ids
        post = node.entry.post
        post.id = name = shortened(post.id, node)
        uses[name] += 1
        while uses[name] > 1 and full_ids.get(post.id):
            post.id = f"{name}~{uses[name]}"
            uses[name] += bool(full_ids.get(post.id))
        for link in ("parent", "quoted"):
            linked, name = getattr(node, link), getattr(post, link)
            setattr(post, link, linked.entry.post.id if linked else name and shortened(name, node))
