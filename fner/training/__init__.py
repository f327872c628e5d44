"""Corpora to models, and their evaluation."""
