"""How often a translation that was rephrased to fit a budget is still sound."""
