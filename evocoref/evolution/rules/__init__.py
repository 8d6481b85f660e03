"""Searching for rules. Here a feature is a row of small codes, and a rule says which codes it accepts."""
