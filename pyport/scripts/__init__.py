"""A whole script against a whole port: record the one, run the other, and compare what they compute."""
