"""Which entities an article is about."""
