"""Find the posts that refer to a thing, and the things that posts refer to."""

from evocoref.search.evidence import Evidence
from evocoref.search.hits import Hit
from evocoref.search.listing import Entity, entities
from evocoref.search.query import Query
from evocoref.search.searching import search
from evocoref.search.writing import write_hits

__all__ = ["Entity", "Evidence", "Hit", "Query", "entities", "search", "write_hits"]
