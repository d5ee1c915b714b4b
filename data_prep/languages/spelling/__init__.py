"""The words and signs of each language that need more than ASCII, in a file named by its code.

`data_prep.languages.letters` uses them to restore the characters that a model lacks.
"""
