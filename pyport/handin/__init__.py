"""From the files of a hand-in to definitions that can be called."""
