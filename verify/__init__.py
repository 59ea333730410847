"""The papers' claims, thresholds, tightness, counterexamples and fixtures."""
