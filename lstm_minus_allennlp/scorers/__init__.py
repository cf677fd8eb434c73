"""Arc scorers: a score for every head, dependent and label."""
