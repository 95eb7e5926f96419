"""From the files of a hand-in to its code, as it is written."""
