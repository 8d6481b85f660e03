"""The network that `evocoref train` writes: it links mentions, and names anaphors directly."""
