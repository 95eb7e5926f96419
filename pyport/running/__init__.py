"""Running a hand-in: what can be asked of a runner, and the runner for each language."""
