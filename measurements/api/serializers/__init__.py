"""What the REST API reads and writes."""
