"""Restricting text to what CoNLL-U allows: NFC, on one line, and with no control characters."""

import json
import re
from collections.abc import Iterator, Sequence
from unicodedata import combining, is_normalized, normalize

from evocoref.formats.corpora.spacing import RAW_FORM, UNSAFE, escape, spell_out

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
Rows = Sequence[list[str]]  # the columns of each line of a sentence

_BREAKS = re.compile(r"[\t\n\v\f\r\x85\u2028\u2029]")
_UNSAFE = re.compile(f"[{UNSAFE}]")


def comment_parts(comment: str) -> tuple[str, str]:
    """Return the name and the value of `# name = value`."""
    name, _, value = comment.lstrip("#").partition("=")
    return name.strip(), value.strip()


def safe_text(text: str) -> str:
    """Make text safe for a comment or a column: line breaks become spaces, and controls are spelled out."""
    if text.isascii() and text.isprintable():
        return text
    return spell_out(normalize("NFC", _BREAKS.sub(" ", text)), _UNSAFE, _spell)


def safe_json(text: str) -> str:
    """Make JSON safe for a comment. It uses JSON's escapes, so that the values stay exact."""
    return spell_out(text, _UNSAFE, lambda character: json.dumps(character)[1:-1])


def clean_rows(rows: Rows) -> None:
    """Make each column fit to write, in place. A form that has to change is kept in MISC."""
    surface = {id(row) for row in surface_rows(rows)}
    touching = ""  # the token before this one, if no space comes between them
    for row in rows:
        raw = row[FORM]
        row[:] = map(_column, row)
        if raw.isspace():
            row[FORM] = "".join(map(_spell, raw))
        elif "-" in row[ID]:
            row[FORM] = re.sub(r"\s", "_", row[FORM])
        if id(row) in surface:
            form = row[FORM]
            # In `# text`, NFC would merge an accent with the last letter of the token before it.
            if touching and (combining(form[0]) or not is_normalized("NFC", touching + form)):
                row[FORM] = form.encode("ascii", "backslashreplace").decode()
            touching = "" if has_space_after(row) else row[FORM]
        if raw and raw != row[FORM] and "." not in row[ID]:
            row[MISC] = f"{row[MISC]}|{RAW_FORM}={escape(raw)}".removeprefix("_|")


def surface_rows(rows: Rows) -> Iterator[list[str]]:
    """Yield the rows of the tokens as written: no empty nodes, and no words of multiword tokens."""
    covered = 0
    for row in rows:
        if "-" in row[ID]:
            covered = int(row[ID].partition("-")[2])
            yield row
        elif "." not in row[ID] and int(row[ID]) > covered:
            yield row


def has_space_after(row: list[str]) -> bool:
    return "SpaceAfter=No" not in row[MISC].split("|")


def sentence_text(rows: Rows) -> str:
    """Return the `# text` that the tokens spell."""
    return "".join(row[FORM] + " " * has_space_after(row) for row in surface_rows(rows)).rstrip(" ")


def _column(text: str) -> str:
    if text.isascii() and text.isprintable() and " " not in text:
        return text or "_"
    return re.sub(r"\s{2,}", " ", safe_text(text)).strip() or "_"


def _spell(character: str) -> str:
    code = ord(character)
    return f"\\x{code:02x}" if code < 0x80 else ascii(character)[1:-1]
