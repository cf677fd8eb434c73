"""Training objectives over trees."""
