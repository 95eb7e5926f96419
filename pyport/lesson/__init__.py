"""The exercise itself: its walk-through, its figures, and the same method on a user's table."""
