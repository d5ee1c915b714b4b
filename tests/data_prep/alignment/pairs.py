"""Sentence pairs whose true links are known."""

import random


def toy_corpus(size, seed=0):
    """Word-for-word translations with one swap, and their true links."""
    rng = random.Random(seed)
    pairs, links = [], []
    for _ in range(size):
        sentence = rng.sample(range(40), rng.randint(2, 9))
        order = list(range(len(sentence)))
        a, b = rng.sample(order, 2)
        order[a], order[b] = order[b], order[a]
        pairs.append((" ".join(f"s{w}" for w in sentence), " ".join(f"t{sentence[i]}" for i in order)))
        links.append(" ".join(f"{i}-{j}" for j, i in enumerate(order)))
    return pairs, links
