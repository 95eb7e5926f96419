"""Find how a hand-in does each part of an exercise, and put the cases to it. Only this package gathers evidence."""
