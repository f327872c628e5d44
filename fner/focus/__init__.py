"""Which entities an article is about.

`counting` puts a batch's keys to a table of `frequencies`. `scene` and `words` lay the batch out for the features,
which are the paper's (`features`) and our own (`prominence`, `contexts`). The classifiers are `rrm`, `bayes`, `tree`
and `network`, behind the interface in `classifier`.
"""
