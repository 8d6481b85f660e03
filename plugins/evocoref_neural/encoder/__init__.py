"""The pretrained transformer that encodes text. Only `torch_runner` and `word_states` need torch."""
