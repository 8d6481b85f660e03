"""Write resolutions in each output format."""
