"""Mentions to entities with stable keys."""
