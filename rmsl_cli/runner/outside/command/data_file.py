"""The file behind `{data}`: a split's scaled views as a NumPy archive, with no scored label."""

import zipfile
from pathlib import Path

import numpy as np

from rmsl_cli.evaluation.partition import has_validation_part
from rmsl_cli.evaluation.protocol import VALIDATION_PART
from rmsl_cli.numerics.scaling import Scaler
from rmsl_cli.numerics.view import fingerprint
from rmsl_cli.runner.cell import Cell
from rmsl_cli.runner.shared import Shared
from rmsl_cli.utils.arrays import Array, row_blocks
from rmsl_cli.utils.files import atomic_path, digest
from rmsl_cli.utils.limits import check_disk


class DataFile:
    """What a command may know of a cell's images. Cells on the same images share one file."""

    def __init__(self, cell: Cell, shared: Shared) -> None:
        self._cell = cell
        self._shared = shared
        self._dataset = shared.dataset(cell.source)
        split = shared.split(cell)
        self._rows = {"train": split.train, "test": split.test}
        self._small_arrays: dict[str, Array] = {"views": np.array(cell.views)}

        # While a search is judged on the validation part, that part is `test`, and its labels
        # stay hidden like those of any scored image.
        is_scored = cell.protocol.fold == VALIDATION_PART
        if has_validation_part(self._dataset, cell.protocol) and not is_scored:
            validation = shared.split(cell.with_protocol(fold=VALIDATION_PART, n_reference=0))
            self._rows["validation"] = validation.test
            self._small_arrays["labels_validation"] = validation.signed_test_labels()

        self._present = {part: shared.present(cell, rows) for part, rows in self._rows.items()}
        if not all(mask.all() for mask in self._present.values()):
            for part, mask in self._present.items():
                self._small_arrays[f"present_{part}"] = mask

        is_kept = np.isin(self._dataset.classes, split.classes)
        for view in cell.views:
            if view in self._dataset.class_vectors:
                vectors = self._dataset.class_vectors[view][is_kept]
                self._small_arrays[f"class_vectors_{view}"] = vectors

    def key(self, data_key: str, code_key: str) -> str:
        """A hash of all that the file's content depends on."""
        arrays = self._rows | self._small_arrays
        prints = {name: fingerprint(array) for name, array in arrays.items()}
        return digest(data_key, code_key, self._cell.scaling, prints)

    def write(self, path: Path) -> None:
        """Write the archive a block of rows at a time, since it may be larger than memory."""
        views = self._cell.views
        n_rows = sum(len(rows) for rows in self._rows.values())
        row_bytes = sum(self._width(view) * self._dtype(view).itemsize for view in views)
        check_disk(n_rows * row_bytes, f"the data of {self._cell.method}", path.parent)
        scalers = [scaler for _, scaler in self._shared.scalers(self._cell)]
        with atomic_path(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
            for name, array in self._small_arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.lib.format.write_array(member, array, allow_pickle=False)
            for part in self._rows:
                for view, scaler in zip(views, scalers, strict=True):
                    self._write_view(archive, part, view, scaler)

    def _write_view(self, archive: zipfile.ZipFile, part: str, view: str, scaler: Scaler) -> None:
        rows, dtype, width = self._rows[part], self._dtype(view), self._width(view)
        present = self._present[part][:, self._cell.views.index(view)]
        header = {"descr": dtype.str, "fortran_order": False, "shape": (len(rows), width)}
        with archive.open(f"{part}_{view}.npy", "w", force_zip64=True) as member:
            np.lib.format.write_array_header_1_0(member, header)
            for block in row_blocks(len(rows), width):
                scaled = scaler(self._dataset.read(view, rows[block]))
                values = np.where(present[block, None], scaled, 0).astype(dtype, order="C")
                member.write(values.data)

    def _width(self, view: str) -> int:
        return int(self._dataset.views[view].shape[1])

    def _dtype(self, view: str) -> np.dtype:
        """Single precision, unless the dataset stores the view in double."""
        is_double = self._dataset.views[view].dtype == np.float64
        return np.dtype(np.float64 if is_double else np.float32)
