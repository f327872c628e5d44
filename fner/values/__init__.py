"""Dates, times, amounts and percentages as data."""
