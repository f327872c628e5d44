"""The Kafka and Redis shell around the library."""
