"""Tokens to mentions: one lattice, and two ways to fill it."""
