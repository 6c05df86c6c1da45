"""A run: getting its clusters, preflight, capabilities, verdicts and clean-up."""
