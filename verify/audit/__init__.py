"""Both papers, number by number: what data/printed records, computed again."""
