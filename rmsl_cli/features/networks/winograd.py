"""3 x 3 convolutions by Winograd's minimal filtering, F(4 x 4, 3 x 3) of Lavin and Gray (2016).

A map is cut into overlapping tiles d of 6 x 6 pixels. With the 3 x 3 kernel g, each tile gives
4 x 4 pixels Y of the result:

    U = G g G'      the transformed kernel, 6 x 6, computed once
    V = B' d B      the transformed tile, 6 x 6
    M = U * V       multiplied element by element, and summed over the input channels
    Y = A' M A      transformed back

A, B and G are the constants below, and ' transposes. For each pair of channels, M takes 36
multiplications where the direct convolution takes 144. The results are equal up to rounding.
ONNX Runtime has no such routine for CPUs.
"""

from dataclasses import dataclass
from math import ceil

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rmsl_cli.features.networks.onnx_builder import Graph
from rmsl_cli.utils.arrays import Array

_TILE = 6  # the side of d
_RESULT = 4  # the side of Y
_KERNEL = 3  # the side of g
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
    """Square feature maps in a graph: `values` names a tensor of pixels x photos x channels.

    The pixels lie in whichever order the last step left them, which saves sorting them after each
    layer. `places[row, column]` is that pixel's index in the tensor.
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
        graph = self.graph
        side = len(self.places)
        tiles_across = ceil(side / _RESULT)
        n_out, n_in = kernel.shape[:2]

        # On a flattened square X, the transform T X T' is one product with kron(T, T).
        g = kernel.transpose(2, 3, 1, 0).reshape(_KERNEL**2, -1)
        U = (np.kron(_G, _G).astype(np.float32) @ g).reshape(_TILE**2, n_in, n_out)
        V = self._transformed(_B_TRANSPOSED, self._tiles(tiles_across))
        # At each of a tile's 36 positions, the sum over the input channels is a matrix product.
        M = graph("MatMul", graph("Reshape", V, [_TILE**2, -1, n_in]), U)
        Y = self._transformed(_A_TRANSPOSED, M)

        n_pixels = (tiles_across * _RESULT) ** 2
        values = graph("Relu", graph("Add", graph("Reshape", Y, [n_pixels, -1, n_out]), bias))
        # The last tiles may reach beyond the map, and those pixels are dropped.
        return TiledMap(graph, values, _in_tile_order(tiles_across)[:side, :side])

    def _tiles(self, tiles_across: int) -> str:
        """The pixels of all tiles d: first by position within the tile, and then by tile."""
        # One pixel of zeros is put after the last, and the whole border points at it.
        with_zeros = self.graph("Pad", self.values, [0, 0, 0, 1, 0, 0])
        overhang = tiles_across * _RESULT - len(self.places)
        bordered = np.pad(self.places, (1, overhang + 1), constant_values=-1)
        windows = sliding_window_view(bordered, (_TILE, _TILE))[::_RESULT, ::_RESULT]
        return self.graph("Gather", with_zeros, windows.transpose(2, 3, 0, 1).ravel().tolist())

    def _transformed(self, matrix: Array, tiles: str) -> str:
        """matrix @ tile @ matrix.T, for every tile."""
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


def _in_tile_order(tiles_across: int) -> Array:
    """The places of pixels that lie first by position within their tile Y, and then by tile."""
    side = tiles_across * _RESULT
    places = np.arange(side * side).reshape(_RESULT, _RESULT, tiles_across, tiles_across)
    # To: tile row, row within the tile, tile column, column within the tile.
    return places.transpose(2, 0, 3, 1).reshape(side, side)
