"""Turn documents into resolutions: load models, route by language, vote, decode, name and correct."""
