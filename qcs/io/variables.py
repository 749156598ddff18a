"""Named arrays in NumPy and MATLAB files. Sizes are checked first, and nothing is unpickled."""

import io
import math
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from qcs import checks
from qcs.io import reading
from qcs.io.reading import listed, parsing, quoted

SUFFIXES = (".npy", ".npz", ".mat")
_NUMERIC = {"double", "single", "logical", "sparse"} | {
    f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)
}
_COMPRESSED = 15  # the tag of a zlib stream in a .mat file


class Variable(NamedTuple):
    """An array that has not been loaded yet."""

    shape: tuple[int, ...]
    load: Callable[[], Any]
    stored: int | None = None  # the number of entries, if it is sparse

    def read(self) -> Any:
        """Its values as they are stored, in an array or a sparse matrix."""
        reading.require_room(self.shape if self.stored is None else [self.stored])
        reading.limit(max(self.shape, default=0), reading.MAX_VALUES, "rows or columns")
        with parsing("an array of numbers"):
            values = self.load()
            if hasattr(values, "check_format"):
                values.check_format(full_check=True)
        return values


@contextmanager
def open_variables(path: Path) -> Iterator[dict[str, Variable]]:
    """The numeric variables of a file, by name. A struct's fields are ``struct.field``."""
    with path.open("rb") as file:
        start = file.read(128)
        if path.suffix.lower() == ".mat":
            hdf5 = start.startswith((b"MATLAB 7.3", b"\x89HDF"))
            yield _hdf5(file) if hdf5 else _matlab(file, start)
        elif start.startswith(b"PK"):
            yield _archive(file)
        else:
            yield _numpy("array", file)


def read_variable(path: Path, name: str | None) -> Any:
    """The variable of this name, or the only one that is more than a single number."""
    with open_variables(path) as variables:
        if not variables:
            raise ValueError("it holds no array of numbers; objects and text are not loaded")
        if name in variables:
            return variables[name].read()
        arrays = [v for v in variables.values() if math.prod(v.shape) > 1] or [*variables.values()]
        if len(arrays) == 1 and (name is None or path.suffix.lower() == ".npy"):
            return arrays[0].read()
        names = listed(
            f"{quoted(key)} {'×'.join(map(str, v.shape)) or 1}" for key, v in variables.items()
        )
        problem = "several variables" if name is None else f"no numeric variable {quoted(name)}"
        raise ValueError(
            f"it has {problem}; give variable (--variable or FILE:NAME) as one of {names}"
        )


def _numpy(name: str, file: IO[bytes], kinds: str = "biufc") -> dict[str, Variable]:
    layout = np.lib.format
    with parsing("a NumPy file"):
        file.seek(0)
        old = layout.read_magic(file) == (1, 0)
        shape, _, dtype = (layout.read_array_header_1_0 if old else layout.read_array_header_2_0)(
            file
        )

    def load() -> Any:
        file.seek(0)
        return layout.read_array(file, allow_pickle=False)

    return {name: Variable(shape, load)} if dtype.kind in kinds else {}


def _archive(file: IO[bytes]) -> dict[str, Variable]:
    with parsing("a NumPy archive"):
        archive = zipfile.ZipFile(file)
        members = [info for info in archive.infolist() if info.filename.endswith(".npy")]
        streams = {info.filename[:-4]: archive.open(info) for info in members}
    reading.limit(sum(info.file_size for info in members), reading.MAX_BYTES, "bytes")
    variables = {k: v for name, stream in streams.items() for k, v in _numpy(name, stream).items()}
    if "format" in streams and {"shape", "data"} <= set(variables) and "format" not in variables:
        from scipy import sparse

        shape = tuple(map(int, variables["shape"].read().flat))
        stored = sum(math.prod(part.shape) for part in variables.values())
        return {"matrix": Variable(shape, partial(_rewound, sparse.load_npz, file), stored)}
    return variables


def _rewound(load: Callable[[IO[bytes]], Any], file: IO[bytes]) -> Any:
    file.seek(0)
    return load(file)


def _matlab(file: IO[bytes], start: bytes) -> dict[str, Variable]:
    from scipy.io import loadmat, whosmat

    kind = "a MATLAB file; in Octave, save with -v7"
    with parsing(kind):
        size = _expanded_size(file, start)
    reading.limit(size, reading.MAX_BYTES, "bytes")
    with parsing(kind):
        contents = _rewound(whosmat, file)

    def load(name: str) -> Any:
        return _rewound(partial(loadmat, variable_names=[name]), file)[name]

    variables = {}
    for name, shape, matlab_class in contents:
        if matlab_class in _NUMERIC:
            stored = min(size // 12, math.prod(shape)) if matlab_class == "sparse" else None
            variables[name] = Variable(shape, partial(load, name), stored)
        elif matlab_class == "struct" and math.prod(shape) == 1:
            checks.memory(size, "reading it")
            with parsing(kind):
                variables.update(_fields(name, load(name)))
    return variables


def _expanded_size(file: IO[bytes], start: bytes) -> int:
    """The bytes that the variables of a .mat file declare, without decompressing them."""
    order = {b"IM": "<", b"MI": ">"}.get(start[126:])
    if order is None:  # version 4, which has no compression
        return file.seek(0, 2)
    total, position = 0, file.seek(128)
    while len(tag := file.read(8)) == 8:
        kind, size = struct.unpack(order + "II", tag)
        position += 8 + size
        if kind == _COMPRESSED:
            _, size = struct.unpack(
                order + "II", zlib.decompressobj().decompress(file.read(4096), 8)
            )
        total += size
        file.seek(position)
    return total


def _fields(name: str, value: Any) -> Iterator[tuple[str, Variable]]:
    if value.dtype.names and value.size == 1:
        for field in value.dtype.names:
            yield from _fields(f"{name}.{field}", value[field].item())
    elif value.dtype.kind in "biufc":
        yield name, Variable(value.shape, lambda: value, getattr(value, "nnz", None))


def _hdf5(file: IO[bytes]) -> dict[str, Variable]:
    try:
        import h5py
    except ImportError:
        raise ValueError(
            "it is a MATLAB v7.3 file, which needs h5py: install qcs's `matlab` extra "
            "(pip install h5py), or save it with -v7"
        ) from None
    from scipy import sparse

    def inside(item: Any) -> bool:
        return isinstance(item, h5py.Dataset) and not (item.external or item.is_virtual)

    def load_sparse(parts: dict[str, Any], shape: tuple[int, int]) -> Any:
        arrays = (parts[key][()] if key in parts else np.empty(0) for key in ("data", "ir", "jc"))
        return sparse.csc_array(tuple(arrays), shape)

    def visit(path: str, item: Any) -> None:
        name = path.replace("/", ".")
        if "MATLAB_sparse" in item.attrs:
            parts = {
                key: item[key]
                for key in item
                if isinstance(item.get(key, getlink=True), h5py.HardLink) and inside(item[key])
            }
            shape = (int(item.attrs["MATLAB_sparse"]), len(parts["jc"]) - 1)
            stored = sum(part.size for part in parts.values())
            variables[name] = Variable(shape, partial(load_sparse, parts, shape), stored)
        elif inside(item) and "MATLAB_sparse" not in item.parent.attrs and path[0] != "#":
            matlab_class = np.bytes_(item.attrs.get("MATLAB_class", "double")).decode()
            if matlab_class in _NUMERIC and "MATLAB_empty" not in item.attrs:
                variables[name] = Variable(item.shape[::-1], partial(load_dense, item))

    def load_dense(item: Any) -> Any:
        if item.dtype.names == ("real", "imag"):
            return (item["real"] + 1j * item["imag"]).T
        if item.dtype.kind not in "biuf":
            raise ValueError(f"it holds {item.dtype}")
        return np.asarray(item[()]).T  # MATLAB stores columns first

    variables: dict[str, Variable] = {}
    with parsing("a MATLAB v7.3 file"):
        h5py.File(file, "r").visititems(visit)
    return variables


def matlab_bytes(contents: dict[str, Any]) -> bytes:
    """A .mat file with these variables."""
    from scipy.io import savemat

    file = io.BytesIO()
    savemat(file, contents)
    return file.getvalue()
