"""Input layers: one vector for each word."""
