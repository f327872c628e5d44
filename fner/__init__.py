"""Focused named entity recognition for news."""
