"""Values: the one comparison, and the mistakes that show in any result."""
