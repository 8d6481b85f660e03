"""Finding the posts that refer to a thing."""

from evocoref.search.hits import Evidence, Hit, search
from evocoref.search.query import Query
from evocoref.search.writing import write_hits

__all__ = ["Evidence", "Hit", "Query", "search", "write_hits"]
