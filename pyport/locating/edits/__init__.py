"""The small edits that are tried on a wrong translation. kinds.py is the table of them."""
