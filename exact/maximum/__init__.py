"""How x* is found and proved. `maxgent.exact.optimum` is the interface."""
