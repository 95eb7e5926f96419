"""Finding, installing and calling Octave."""
