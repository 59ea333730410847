"""Example problems, the papers' printed values and the fixture corpus."""
