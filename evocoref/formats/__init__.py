"""Reading documents, and writing them and their chains."""

from evocoref.formats.inputs import documents_from, read_documents
from evocoref.formats.options import ReadOptions

__all__ = ["ReadOptions", "documents_from", "read_documents"]
