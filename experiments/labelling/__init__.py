"""Sheets of real threads for a language model to label, and the labels files made from its answers."""
