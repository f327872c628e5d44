"""Dates, times, money and percentages as ISO values."""

from fner.values.reader import read_value, read_values

__all__ = ["read_value", "read_values"]
