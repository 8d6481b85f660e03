"""What the networks on text and on graphs share. Importing this package does not load torch."""
