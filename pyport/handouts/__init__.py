"""What students get, and how good its cases are."""
