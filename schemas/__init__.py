"""JSON Schemas of the records on the topics."""
