"""General utilities with no knowledge of coreference: reading files, workers and the terminal."""
