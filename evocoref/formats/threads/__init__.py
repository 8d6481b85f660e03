"""Rebuilding threads from loose posts."""

from evocoref.formats.threads.ordering import build_document as build_document
from evocoref.formats.threads.ordering import linked_by_id as linked_by_id
from evocoref.formats.threads.ordering import natural_key as natural_key
