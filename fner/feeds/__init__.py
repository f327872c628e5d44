"""Feed items and files to clean articles."""
