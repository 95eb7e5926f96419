"""The caller's own functions, run in this very process: for a notebook, on any system."""
