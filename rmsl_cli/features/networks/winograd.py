"""3 x 3 convolutions by Winograd's minimal filtering, F(4 x 4, 3 x 3) of Lavin and Gray (2016).

A map is cut into overlapping tiles d of 6 x 6 pixels, and each gives 4 x 4 pixels of the result:

    A' [(G g G') * (B' d B)] A

Here g is the kernel, * multiplies element by element, and A, B and G are the constants below. That
takes 36 multiplications for each pair of channels where the plain sum takes 144, and gives the same
numbers up to rounding. ONNX Runtime has no such routine for processors.
"""

from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rmsl_cli.arrays import Array
from rmsl_cli.features.networks.onnx_builder import Graph

_TILE, _RESULT = 6, 4
_B_TRANSPOSED = np.array(
    [
        [4, 0, -5, 0, 1, 0],
        [0, -4, -4, 1, 1, 0],
        [0, 4, -4, -1, 1, 0],
        [0, -2, -1, 2, 1, 0],
        [0, 2, -1, -2, 1, 0],
        [0, 4, 0, -5, 0, 1],
    ]
)
_G = np.array([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24
_A_TRANSPOSED = np.array(
    [[1, 1, 1, 1, 1, 0], [0, 1, -1, 2, -2, 0], [0, 1, 1, 4, 4, 0], [0, 1, -1, 8, -8, 1]]
)


@dataclass(frozen=True)
class TiledMap:
    """Square feature maps in a graph, as pixels x photos x channels.

    The pixels lie in whichever order the last step left them, which saves sorting them after each
    layer. `places[row, column]` is where that pixel is.
    """

    graph: Graph
    values: str
    places: Array

    @classmethod
    def of(cls, graph: Graph, maps: str, side: int) -> "TiledMap":
        """From photos x channels x rows x columns."""
        values = graph("Transpose", graph("Reshape", maps, [0, 0, -1]), perm=[2, 0, 1])
        return cls(graph, values, _in_order(side))

    def maps(self) -> str:
        """As photos x channels x rows x columns."""
        ordered = self.graph("Gather", self.values, self.places.ravel().tolist())
        flat = self.graph("Transpose", ordered, perm=[1, 2, 0])
        return self.graph("Reshape", flat, [0, 0, *self.places.shape])

    def convolved(self, kernel: Array, bias: Array) -> "TiledMap":
        """After a convolution that is padded with zeros, and a ReLU."""
        graph, side = self.graph, len(self.places)
        n_out, n_in = kernel.shape[:2]
        across = ceil(side / _RESULT)

        # The border points at one more pixel, of zeros, that is put after the last.
        with_zeros = graph("Pad", self.values, [0, 0, 0, 1, 0, 0])
        bordered = np.pad(self.places, (1, across * _RESULT - side + 1), constant_values=-1)
        windows = sliding_window_view(bordered, (_TILE, _TILE))[::_RESULT, ::_RESULT]
        tiles = graph("Gather", with_zeros, windows.transpose(2, 3, 0, 1).ravel().tolist())

        # On a flattened tile, M d M' is one product with the Kronecker square of M.
        taps = kernel.transpose(2, 3, 1, 0).reshape(9, -1)
        filters = (np.kron(_G, _G).astype(np.float32) @ taps).reshape(_TILE**2, n_in, n_out)
        spectra = self._transformed(_B_TRANSPOSED, tiles)
        products = graph("MatMul", graph("Reshape", spectra, [_TILE**2, -1, n_in]), filters)
        sums = self._transformed(_A_TRANSPOSED, products)

        n_pixels = (across * _RESULT) ** 2
        values = graph("Relu", graph("Add", graph("Reshape", sums, [n_pixels, -1, n_out]), bias))
        by_tile = np.arange(n_pixels).reshape(_RESULT, _RESULT, across, across)
        places = by_tile.transpose(2, 0, 3, 1).reshape(across * _RESULT, -1)
        return TiledMap(graph, values, places[:side, :side])

    def _transformed(self, matrix: Array, tiles: str) -> str:
        flat = self.graph("Reshape", tiles, [_TILE**2, -1])
        return self.graph("MatMul", np.kron(matrix, matrix), flat)

    def pooled(self) -> "TiledMap":
        """After the maximum over each square of 2 x 2 pixels."""
        side = len(self.places) // 2
        corners = [
            self.graph("Gather", self.values, self.places[row::2, column::2].ravel().tolist())
            for row in (0, 1)
            for column in (0, 1)
        ]
        return TiledMap(self.graph, self.graph("Max", *corners), _in_order(side))


def _in_order(side: int) -> Array:
    return np.arange(side * side).reshape(side, side)
