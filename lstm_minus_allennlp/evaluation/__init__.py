"""Attachment scores, error breakdowns and significance tests."""
