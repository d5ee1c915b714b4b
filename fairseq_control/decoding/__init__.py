"""From requests to translations."""
