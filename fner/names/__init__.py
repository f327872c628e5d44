"""From tagged names to entities with keys.

`mentions` places the names, `forms` normalises them, `pairs` and `relations` find those that could be one thing,
`linking` decides which are, and `entities` gives each group its key. `lexicon` is what the model knows of common
names, and `matching` holds the paper's two simpler schemes. The user's own names are read by `listing`, found by
`spotting` and applied by `aliases`.
"""
