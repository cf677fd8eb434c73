"""Decoders: scores in, heads out."""
