"""One small tree for Python and Octave, with the place of every node in the text."""
