"""Chooses the best subset of some changes, as a minimum cut."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterable
from math import inf


class Selection:
    """Sets of items earn a reward if all are chosen, or pay a price if any is."""

    def __init__(self) -> None:
        self.steps = 0
        """How much work solving took."""
        self._supply: dict[Hashable, int] = {}
        self._capacity: dict[Hashable, dict[Hashable, float]] = defaultdict(dict)

    def reward_all(self, items: Iterable[Hashable], amount: int) -> None:
        self._supply[term := object()] = amount
        for item in items:
            self._require(term, item)

    def charge_any(self, items: Iterable[Hashable], amount: int) -> None:
        self._supply[term := object()] = -amount
        for item in items:
            self._require(item, term)

    def _require(self, chosen: Hashable, needed: Hashable) -> None:
        self._capacity[chosen][needed], self._capacity[needed][chosen] = inf, 0

    def solve(self, max_steps: int) -> set[Hashable]:
        """The smallest set of greatest profit; empty if there is no profit, or time runs out."""
        chosen: set[Hashable] = set()
        for term in self._supply:
            while self._supply[term] > 0 and term not in chosen:
                if self.steps > max_steps:
                    return set()
                self._spend(term, chosen)
        return chosen

    def _spend(self, reward: Hashable, chosen: set[Hashable]) -> None:
        """Pay the nearest unpaid price. If there is none, all that is in reach is worth having."""
        parents: dict[Hashable, Hashable] = {reward: reward}
        queue = deque([reward])
        while queue:
            for other, room in self._capacity[here := queue.popleft()].items():
                self.steps += 1
                if room and other not in parents and other not in chosen:
                    parents[other] = here
                    if self._supply.get(other, 0) < 0:
                        return self._pay(reward, other, parents)
                    queue.append(other)
        chosen.update(parents)

    def _pay(self, reward: Hashable, price: Hashable, parents: dict[Hashable, Hashable]) -> None:
        path = [price]
        while path[-1] is not reward:
            path.append(parents[path[-1]])
        edges = list(zip(path[1:], path, strict=False))
        rooms = (self._capacity[a][b] for a, b in edges)
        flow = int(min(self._supply[reward], -self._supply[price], *rooms))
        self._supply[reward] -= flow
        self._supply[price] += flow
        for a, b in edges:
            self._capacity[a][b] -= flow
            self._capacity[b][a] += flow
