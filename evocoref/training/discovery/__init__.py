"""`discover`: from labelled files to rules."""
