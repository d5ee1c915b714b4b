"""The guard that stops training when the inferred labels collapse."""

from collections import Counter, deque

from data_prep.prepare.styles import NO_STYLE

WINDOW = 5000  # labels; enough that a style with twice the least share hardly ever misses it by chance
MAX_SHARE = 0.98  # of one style
MIN_SHARE = 0.005  # the default of --min-style-share


class CollapseGuard:
    """Watches the shares of the latest labels.

    The window slides with every update, so that a healthy start cannot hide a collapse for long.
    """

    def __init__(self, min_share: float) -> None:
        self.min_share = min_share
        self._updates: deque[Counter[str]] = deque()
        self._counts: Counter[str] = Counter()

    def add(self, labels: Counter[str]) -> None:
        """Add one update's count of each label, including those that it lacks."""
        if not labels.total():
            return
        self._updates.append(labels)
        self._counts.update(labels)
        while self._counts.total() - self._updates[0].total() >= WINDOW:
            self._counts.subtract(self._updates.popleft())

    @property
    def shares(self) -> dict[str, float]:
        return {name: count / self._counts.total() for name, count in self._counts.items()}

    @property
    def has_collapsed(self) -> bool:
        if self._counts.total() < WINDOW or not self.min_share:
            return False
        styles = [share for name, share in self.shares.items() if name != NO_STYLE]
        return min(styles) < self.min_share or max(styles) >= MAX_SHARE
