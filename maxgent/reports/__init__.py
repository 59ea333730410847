"""Figures, pages and tables to keep. matplotlib is imported only by the modules that draw."""
