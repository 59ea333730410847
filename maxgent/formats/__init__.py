"""File formats: other tools' polytopes, spreadsheets and our own records."""
