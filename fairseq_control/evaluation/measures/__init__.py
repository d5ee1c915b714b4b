"""The measures of `fairseq-control score`. Each module but `base` is the measure of that name.

A measure's docstring is its help. It defines two functions:

    add_arguments(parser: ArgumentParser) -> None
    score(args: Namespace) -> Json

The sections of the report import the same computations from these modules.
"""
