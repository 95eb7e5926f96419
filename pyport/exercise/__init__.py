"""What is asked: the functions, their cases and points, and Octave's answers."""
