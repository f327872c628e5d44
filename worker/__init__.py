"""The Kafka and Redis shell around the library.

Start at `loop`: it takes a batch from `broker.exchange`, hands it to `enricher` (which asks `counts.table`) or to
`stories`, and commits what comes back. `services` puts those together.
"""
