"""Sets where each mention looks for candidate antecedents, and the traits that keep it out of a chain.

The candidates are a window of the mentions just before it, and earlier ones found through an index. A mention
is indexed under the terms in `filed_under`, such as "word mayor", and looks up those in `looks_for`.
"""

from collections.abc import Sequence

from evocoref.linguistics.text_profile import TextProfile

_WINDOWS = {  # by type of anaphor, how many of the preceding mentions are candidates
    "relative": 8,
    "event": 3,
    "modifier": 4,
    "number": 5,
    "other": 6,
    "indefinite": 6,
    "bare": 6,
    "list": 6,
    "name": 12,
    "possessed": 10,
    "definite": 20,
    "first": 12,
    "second": 12,
    "we": 16,
}
_DEFAULT_WINDOW, _WIDE_WINDOW = 30, 60
# The types of anaphor whose name a network predicts.
_NAMED_DIRECTLY = ("he", "it", "they", "possessive", "clitic", "zero")
_STEM = 4  # letters that a verb must share with a noun that refers to it
_NAMED_CATEGORIES = ("person", "organization", "place")


def describe_search(profiles: Sequence[TextProfile], events: bool = False, for_naming: bool = False) -> None:
    for profile in profiles:
        profile.window = _WINDOWS.get(profile.type, _DEFAULT_WINDOW)
        if profile.kind in ("name", "noun"):
            _index_phrase(profile)
        elif profile.broad == "participant":
            profile.filed_under = profile.looks_for = (f"{profile.type} {profile.speaker}", profile.type)
            profile.looks_for += ("name person",)
        elif profile.broad == "pronoun":
            profile.filed_under = profile.looks_for = (f"{profile.type} {profile.gender}",)
            if profile.type in ("he", "zero", "possessive"):
                profile.looks_for += ("name person",)
        if profile.setting == "thread":
            _index_topic(profile)
        if events:
            _index_events(profile)
        if for_naming:
            _index_names(profile)
        if profile.function == "subject":
            profile.filed_under += ("subject",)
        if profile.tie:
            profile.looks_for += (f"at {profile.tied_to}",)
        profile.filed_under += (f"at {profile.position}",)
        if profile.referent:
            profile.public_names += (f"participant {profile.referent}",)
            profile.looks_for += tuple(f"word {name}" for name in profile.referent_names)
        known_participant = profile.referent and not profile.quoted and profile.type != "second"
        sex = profile.gender if profile.type == "he" else ""
        profile.traits = sex, profile.referent if known_participant else ""
        if profile.tentative:  # most are false, and would crowd out the true candidates
            profile.in_windows, profile.filed_under = False, ()


def _index_topic(profile: TextProfile) -> None:
    """Make the first post's names and arguments candidates of every pronoun in the thread."""
    if profile.broad == "pronoun":
        profile.looks_for += ("topic name", "topic argument")
    elif profile.in_first_post and not profile.called:
        if profile.kind == "name":
            profile.filed_under += ("topic name",)
        elif profile.kind == "noun" and profile.function in ("subject", "object", "other"):
            profile.filed_under += ("topic argument",)


def _index_names(profile: TextProfile) -> None:
    """Widen the search past a run of pronouns, and to the title, for a network that predicts names."""
    if profile.type in _NAMED_DIRECTLY:
        profile.window = _DEFAULT_WINDOW if profile.tentative else _WIDE_WINDOW
        profile.looks_for += ("any name", "title")
    elif profile.kind in ("name", "noun"):
        profile.filed_under += ("any name",) * (profile.kind == "name")
        profile.filed_under += ("title",) * (profile.mention.sentence == 0)


def _index_events(profile: TextProfile) -> None:
    """Make verbs candidates of the anaphors that can refer to a clause."""
    stem = f"stem {profile.lemma[:_STEM]}"  # "decided" and "the decision"
    if profile.type == "event":
        profile.in_windows = False
        profile.filed_under = ("event", stem, *(("main event",) if profile.depth == 0 else ()))
    elif profile.type in ("it", "this", "demonstrative"):
        profile.looks_for += ("event", "main event", stem)
    elif profile.type in ("clitic", "relative"):  # "lo sé", "lo que impide"
        profile.looks_for += ("event",)
    elif profile.type in ("definite", "possessed"):
        profile.looks_for += (stem,)


def _index_phrase(profile: TextProfile) -> None:
    terms = [f"word {word}" for word in profile.names or (profile.lemma,)]
    terms.append(f"text {profile.core}")
    profile.filed_under = profile.looks_for = tuple(terms)
    if profile.type == "name":
        profile.public_names = (f"name {profile.surname}", f"name {profile.core}")
        if profile.initials:
            profile.public_names += (f"initials {profile.initials}",)
        profile.filed_under += (f"name {profile.category}",)
    elif profile.type in ("definite", "demonstrative") and profile.category in _NAMED_CATEGORIES:
        profile.looks_for += (f"name {profile.category}",)
    if profile.type == "definite":
        profile.looks_for += ("subject",)
