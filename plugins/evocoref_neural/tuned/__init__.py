"""A tuned encoder with a scorer that links mentions and names anaphors. Only its training needs torch."""
