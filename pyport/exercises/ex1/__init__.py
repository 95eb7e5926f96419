"""ex1 as an exercise: its cases, and what is known about real ports of it."""
