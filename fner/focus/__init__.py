"""Which entities an article is about.

`scene` lays out a batch for the features, which are the paper's (`features`) and our own (`prominence`,
`contexts`). The classifiers are `rrm`, `bayes`, `tree` and `network`, behind the interface in `classifier`.
"""
