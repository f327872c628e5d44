"""Redis: the table of document frequencies, and its rebuilding."""
