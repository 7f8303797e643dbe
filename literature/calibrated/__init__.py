"""The default method: links and bridges by enrichment, with thresholds set against random pairs."""
