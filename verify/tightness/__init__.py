"""Where the proofs of Theorems 4.1 and 5.1 lose: the ledger, sweeps, exponents and fits."""
