"""Live PubMed through NCBI's E-utilities, and NLM's bulk files."""
