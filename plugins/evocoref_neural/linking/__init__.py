"""The network that `evolve --heuristics hybrid` trains: scorers of links, one for each fold."""
