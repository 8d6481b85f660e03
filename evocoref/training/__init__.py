"""Training: from labelled files to a run folder. `lifecycle` has the steps that every command shares."""
