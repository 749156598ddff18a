"""The columns that matter, gathered into contiguous memory."""

import numpy as np

from qcs import checks
from qcs.arrays import Array, Indices
from qcs.kernels import columns
from qcs.regularizers.base import Blocks
from qcs.solvers.program import Program


class WorkingSet:
    """A growing set of blocks of columns. Entry j of it is entry ``members[j]`` of x."""

    def __init__(self, program: Program, blocks: Blocks) -> None:
        self._program, self._blocks = program, blocks
        m, n = program.A.shape
        self._single = len(blocks.weights) == n
        self._store = np.empty((0, m))
        self._outside = np.ones(len(blocks.weights), dtype=bool)
        self._inverse_weights = 1 / np.maximum(blocks.weights, 1e-100)
        self._penalised = blocks.weights > 0
        self.members: Indices = np.empty(0, np.intp)
        self.starts: Indices = np.zeros(1, np.intp)
        self.weights, self.curvatures = np.empty(0), np.empty(0)

    @property
    def columns(self) -> Array:
        """One in each row."""
        return self._store[: len(self.members)]

    def scores(self, z: Array) -> Array:
        """For each block, the weight T below which the correlations ``z`` would move it from 0."""
        sizes = abs(z) if self._single else np.sqrt(self._sums(z * z))
        return (sizes[self._blocks.members] if self._single else sizes) * self._inverse_weights

    def top(self, scores: Array) -> float:
        """The largest score of a penalised block."""
        return float(scores.max(where=self._penalised, initial=0))

    def admit(self, scores: Array, level: float, most: int) -> float:
        """Add up to ``most`` of the best blocks above ``level``; return the best score outside."""
        outside = scores * self._outside
        best = float(outside.max())
        if best > level:
            # Those that come near are taken along, to save rounds.
            chosen = (outside > 0.9 * level).nonzero()[0]
            if len(chosen) > most:
                chosen = np.sort(chosen[outside[chosen].argpartition(-most)[-most:]])
            self._add(chosen)
        return best

    def cover(self, x: Array) -> Array:
        """Admit the non-zeros of ``x``, and return it on the working set."""
        inside = x[self.members]
        if np.count_nonzero(inside) < np.count_nonzero(x):
            self._add((self._outside & (self._sums(abs(x)) > 0)).nonzero()[0])
            inside = x[self.members]
        return inside

    def spread(self, inside: Array) -> Array:
        """A vector on the working set, as a whole x."""
        x = np.zeros(self._program.A.shape[1])
        x[self.members] = inside
        return x

    def residual(self, inside: Array) -> Array:
        """y − Ax."""
        return columns.subtract(self._program.y, self.columns, inside)

    def _sums(self, values: Array) -> Array:
        return np.add.reduceat(values[self._blocks.members], self._blocks.starts[:-1])

    def _add(self, chosen: Indices) -> None:
        blocks, A, old = self._blocks, self._program.A, len(self.members)
        firsts = blocks.starts[chosen]
        sizes = blocks.starts[chosen + 1] - firsts
        ends = sizes.cumsum()
        if not self._single:
            firsts = (firsts - ends + sizes).repeat(sizes) + np.arange(ends[-1])
        members = blocks.members[firsts]
        if (size := old + len(members)) > len(self._store):
            m, n = A.shape
            room = min(n, max(3 * size // 2, min(m, 2**22 // m)))
            checks.memory(8 * room * m, f"a working set of {room} columns")
            store = np.empty((room, m))
            store[:old] = self._store[:old]
            self._store = store
        A.gather(members, self._store[old:size])
        squares = A.norms[members] ** 2
        if not self._single:
            squares = np.maximum.reduceat(squares, ends - sizes)
        self._outside[chosen] = False
        self.members = np.concatenate([self.members, members])
        self.starts = np.concatenate([self.starts, old + ends])
        self.weights = np.concatenate([self.weights, blocks.weights[chosen]])
        self.curvatures = np.concatenate([self.curvatures, np.maximum(squares, 1e-200)])
