"""Rules: heuristics that are data. Each is a few conditions on declared features, and reads as a sentence."""
