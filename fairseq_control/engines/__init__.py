"""The backends that compute a model for the search."""
