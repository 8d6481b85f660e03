"""Coreference over AMR and UMR graphs. Importing this package loads neither torch nor penman."""
