"""Rephrasing translations that miss their character budgets."""
