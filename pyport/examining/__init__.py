"""Examine the original: what its numbers mean, which other inputs it is good for, and which lines ever run."""
