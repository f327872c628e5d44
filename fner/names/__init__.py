"""From tagged names to entities with keys.

`mentions` places the names, `forms` normalises them, `pairs` and `relations` find those that could be one thing,
`linking` decides which are, and `entities` gives each group its key. `lexicon` is what the model knows of common
names, `aliases` what the user knows, and `matching` holds the paper's two simpler schemes.
"""
