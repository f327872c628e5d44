"""What focus is for: summaries, search and stories."""
