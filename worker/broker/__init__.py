"""Kafka: the exchange of batches in a group, and the clients beneath it."""
