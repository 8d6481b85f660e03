"""A package, so that it comes before the top-level `amr.py` that smatch, which amrlib needs, installs."""
