"""The engine's inner loops. numba compiles them once for each CPU, and later starts load the object code.

Only `calling` and `layout` are imported to translate, because numba takes longer to import than a sentence
may take in all. A kernel allocates nothing and checks no bounds: its caller does both.
"""
