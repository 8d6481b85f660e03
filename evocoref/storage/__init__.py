"""Files that evocoref writes and reads back."""
