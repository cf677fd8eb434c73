"""Embeddings of spans of words."""
