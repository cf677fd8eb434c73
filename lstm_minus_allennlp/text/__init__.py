"""From plain text to sentences of words."""
