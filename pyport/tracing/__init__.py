"""Run both sides, record the values that each line produces, and find where they part."""
