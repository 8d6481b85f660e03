"""Readers of platforms' exports. Each module has a `NAME`, `recognises(record)` and `read(record)`."""
