"""Running code that is not ours, under limits."""
