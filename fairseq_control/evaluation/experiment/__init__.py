"""The models and test sets of one evaluation, and the translating and scoring that all sections share."""
