"""Length compliance, from the IWSLT 2022 task on isometric translation."""

from fairseq_control.translate.budget import Budget


def complies(source: str, output: str) -> bool:
    budget = Budget.isometric(source)
    return budget is None or budget.problem(output) is None
