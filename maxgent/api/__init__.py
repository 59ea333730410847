"""One module for each verb: its function and the result that it returns."""
