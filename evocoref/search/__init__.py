"""Find the posts that refer to a thing, and the things that posts refer to."""

from evocoref.search.hits import Evidence, Hit, search
from evocoref.search.listing import Entity, entities
from evocoref.search.query import Query
from evocoref.search.writing import write_hits

__all__ = ["Entity", "Evidence", "Hit", "Query", "entities", "search", "write_hits"]
