"""From labelled files to a run folder."""
