"""Measurements beside peers. Nothing here is installed."""
