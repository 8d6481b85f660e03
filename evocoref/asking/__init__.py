"""`evocoref ask`: the review queue, with a language model to answer it."""
