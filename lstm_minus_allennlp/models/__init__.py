"""The AllenNLP models."""
