"""Apache Kafka, Redis and workers as processes on loopback, for the demo, the tests and the benchmarks."""
