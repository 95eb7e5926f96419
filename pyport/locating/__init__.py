"""Where a wrong translation goes wrong: traces suggest the line, and an edit proves it."""
