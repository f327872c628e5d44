"""From tagged names to entities with keys.

`mentions` places the names, `forms` normalises them, `relations` finds the pairs that could be one thing, `linking`
decides which are, and `entities` gives each group its key. `lexicon` is what the model knows of common names,
`aliases` what the user knows, and `matching` holds the paper's two simpler schemes.
"""
