"""Measures of controlled translation, and the report that compares models by them.

    measures/    the measures of `fairseq-control score`, one file each
    sections/    the sections of the report of `fairseq-control evaluate`, one file each
    experiment/  the models and test sets of one evaluation, and the translating and scoring of them
    report/      the page, charts and tables that the sections fill
    human/       blind comparison by people, for `fairseq-control compare`

The measures import no torch.
"""
