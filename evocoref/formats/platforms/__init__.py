"""Each platform's export, read by its own schema."""
