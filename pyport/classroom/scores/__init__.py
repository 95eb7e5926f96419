"""From the check's score to the one that counts: people's decisions, and lateness."""
