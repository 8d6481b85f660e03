"""The hybrid on text. Its encoder of semantic graphs is injected: see `graph_encoder`."""
