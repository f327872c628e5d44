"""Text to tokens, sentences and paragraphs."""
