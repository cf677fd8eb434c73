"""Parsing with a trained model."""
