"""Problems, exact linear programming, the certified optimum and closed forms."""
