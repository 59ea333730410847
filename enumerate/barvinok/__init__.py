"""Points counted by the barvinok library, in another process."""
