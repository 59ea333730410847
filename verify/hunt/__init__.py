"""A seeded search for counterexamples, which knows of a claim only what the registry says."""
