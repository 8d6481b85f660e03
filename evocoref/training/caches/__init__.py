"""Parses and votes, kept on disk between runs."""
