"""Glossaries: making any model use given translations of terms, in the form that the sentence needs."""
