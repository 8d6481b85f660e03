"""Converting the offsets of labels without digests, which predate the titles and "> " that readers add."""

from bisect import bisect_left

from evocoref.document import Post

_MARKUP = "> \n"  # the only characters that readers add, apart from a title at the start


def moved_span(post: Post, start: int, end: int) -> tuple[int, int]:
    """Move a span of `post.unmarked_text` to the same characters in `post.text`."""
    if post.unmarked_text is None:
        return start, end
    old, new = (
        [offset for offset, character in enumerate(text) if character not in _MARKUP]
        for text in (post.unmarked_text, post.text)
    )
    new = new[len(new) - len(old) :]  # without the title, these are the same characters as in `old`
    first, last = bisect_left(old, start), bisect_left(old, end) - 1
    if end > len(post.unmarked_text) or first >= len(new):
        return start, len(post.text) + 1  # the span is not in the old text, so it must not fit the new
    return new[first], new[last] + 1 if last >= first else new[first]
