"""Tables and JSON of no known platform."""
