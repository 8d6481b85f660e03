"""What the two kinds of network on text share: features, inputs, the pair scorer and the stored file."""
