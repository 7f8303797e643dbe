"""Speed and quality, measured beside peers. Run a topic with `python -m benchmarks.TOPIC`."""
