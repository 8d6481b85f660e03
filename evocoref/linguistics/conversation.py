"""Sets a mention's place in a conversation: the kind of document, vocatives, and the thread's topic."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from evocoref.document import Document
from evocoref.linguistics.text_profile import TextProfile
from evocoref.linguistics.tree import Tree
from evocoref.linguistics.wording import is_handle

_AROUND_A_VOCATIVE = frozenset({"PUNCT", "INTJ", "SYM"})


def setting_of(document: Document) -> str:
    """One of "text", "dialogue" (turns of named speakers) and "thread" (social media)."""
    posts = document.posts
    tagged = {s.post for s in document.sentences if any(_tag(word.form) for word in s.words)}
    if len(posts) == 1:
        return "thread" if tagged and len(document.sentences) <= 5 else "text"
    branches = len({post.parent for post in posts}) < len(posts)
    unsigned = not any(post.author for post in posts)
    return "thread" if branches or unsigned or 4 * len(tagged) >= len(posts) else "dialogue"


def describe_conversation(profiles: Sequence[TextProfile], trees: Sequence[Tree], document: Document) -> None:
    setting = setting_of(document)
    with_you = {profile.mention.sentence for profile in profiles if profile.type == "second"}
    posts_with: dict[str, set[int]] = defaultdict(set)
    in_post: Counter[int] = Counter()
    for profile in profiles:
        tree = trees[profile.mention.sentence]
        post = tree.sentence.post
        profile.setting, profile.in_first_post = setting, post == 0
        profile.closes_post = tree.index + 1 == len(trees) or trees[tree.index + 1].sentence.post != post
        profile.in_question = any(form.startswith("?") for form in tree.forms[-3:])
        if profile.kind in ("name", "noun"):
            profile.tag = _tag(tree.words[profile.mention.head].form)
            profile.capitals = _capitals(tree, profile.mention.head)
            profile.called = _is_vocative(profile, tree, profile.mention.sentence in with_you)
        if not profile.called:
            profile.place_in_post = in_post[post]
            in_post[post] += 1
            for word in profile.own_words:
                posts_with[word].add(post)
    for profile in profiles:
        if profile.own_words and not profile.called:
            profile.posts_naming = max(len(posts_with[word]) for word in profile.own_words)
            profile.on_topic = any(0 in posts_with[word] for word in profile.own_words)


def _capitals(tree: Tree, i: int) -> str:
    form = tree.words[i].form
    if not form.isalpha():
        return "signs"
    if form.islower():
        return "none"
    if form.isupper():
        return "all"
    return "opening" if i == 0 or tree.words[i - 1].upos == "PUNCT" else "first"


def _tag(form: str) -> str:
    return "handle" if is_handle(form) else "hashtag" if len(form) > 1 and form[0] == "#" else ""


def _is_vocative(profile: TextProfile, tree: Tree, with_you: bool) -> bool:
    """Whether a phrase addresses someone.

    Parsers miss most vocatives. So a handle that ends a sentence counts too, and so does a name that a comma
    sets off from a sentence with "you".
    """
    words, first, last = tree.words, profile.mention.words[0], profile.mention.words[-1]
    if profile.function == "vocative":
        return True
    if profile.tag == "handle":
        trailing = all(_tag(word.form) or word.upos in _AROUND_A_VOCATIVE for word in words[last + 1 :])
        return trailing and not profile.preposition and profile.function not in ("subject", "object")
    if profile.kind != "name" or not with_you or profile.preposition or profile.determiner:
        return False
    opens = all(word.upos in _AROUND_A_VOCATIVE or is_handle(word.form) for word in words[:first])
    closes = all(word.upos in _AROUND_A_VOCATIVE for word in words[last + 1 :])
    return (opens and tree.forms[last + 1 : last + 2] in ([","], [":"])) or (
        closes and first > 0 and tree.forms[first - 1] == ","
    )
