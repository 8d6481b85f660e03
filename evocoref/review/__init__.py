"""The local page on which an analyst checks and corrects links."""
