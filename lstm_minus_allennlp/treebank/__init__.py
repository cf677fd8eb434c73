"""Sentences and their files. Nothing here imports torch or AllenNLP."""
