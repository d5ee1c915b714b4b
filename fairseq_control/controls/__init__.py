"""What can be asked of a model: its dials, requests, and what each control method makes of them."""
