"""The text of a problem: read exactly and never evaluated, and written so that it reads back."""
