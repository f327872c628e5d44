"""Training the discriminative tagger."""
