"""What operators watch: Prometheus metrics, and a log line for each request."""
