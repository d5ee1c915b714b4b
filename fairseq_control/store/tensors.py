"""Reading the tensors of safetensors and torch files with NumPy alone.

A torch file is a pickle. Nothing that it names is imported or called: tensors are recognised by name, and
every other object becomes an empty placeholder.
"""

import json
import math
import mmap
import pickle
import struct
import zipfile
from collections import OrderedDict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from data_prep.common.errors import InputError
from fairseq_control.store.integrity import check_values

# By safetensors' name: the name of torch's storage class, and how NumPy reads an element.
TYPES = {
    "F64": ("DoubleStorage", "<f8"),
    "F32": ("FloatStorage", "<f4"),
    "F16": ("HalfStorage", "<f2"),
    "BF16": ("BFloat16Storage", "<u2"),  # the upper half of a float32
    "I64": ("LongStorage", "<i8"),
    "I32": ("IntStorage", "<i4"),
    "BOOL": ("BoolStorage", "?"),
}
STORAGE_TYPES = dict(TYPES.values()) | {"ByteStorage": "u1"}  # a checkpoint keeps its subwords as bytes
LEGACY_MAGIC = 0x1950A86A20F9469CFC6C  # the first pickle in a file of torch before 1.6


def open_tensors(files: Sequence[Path]) -> Mapping[str, np.ndarray]:
    """The tensors of all the files, by name. Of a fairseq checkpoint, those of its model.

    Each is read when it is asked for, as contiguous float32. It is a read-only view of the file if the file
    holds it in that form. One with values that no trained model has raises an InputError then.
    """
    views: dict[str, tuple[Path, mmap.mmap, np.ndarray]] = {}
    for path in files:
        try:
            with path.open("rb") as file:
                content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
                views |= {name: (path, content, view) for name, view in _views(file, content).items()}
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror or error}") from error
        except Exception as error:  # a damaged pickle can raise anything
            raise InputError(f"{path} is damaged or cut short, or holds no weights: {error}") from error
    return _Tensors(views)


class _Tensors(Mapping[str, np.ndarray]):
    def __init__(self, views: dict[str, tuple[Path, mmap.mmap, np.ndarray]]) -> None:
        self._views = views

    def __getitem__(self, name: str) -> np.ndarray:
        path, content, view = self._views[name]
        if hasattr(mmap, "MADV_DONTNEED"):  # so that the pages of earlier tensors do not stay in this process
            content.madvise(mmap.MADV_DONTNEED)
        if view.dtype == np.uint16:
            view = np.left_shift(view, 16, dtype=np.uint32).view(np.float32)
        tensor = np.require(view, np.float32, ["C_CONTIGUOUS", "ALIGNED"])
        check_values(name, tensor, path)
        return tensor

    def __contains__(self, name: object) -> bool:
        return name in self._views

    def __iter__(self) -> Iterator[str]:
        return iter(self._views)

    def __len__(self) -> int:
        return len(self._views)


def _views(file: IO[bytes], content: mmap.mmap) -> dict[str, np.ndarray]:
    if content[8:9] == b"{":
        return _safetensors(content)
    if content[:24] == b"version https://git-lfs.":
        raise ValueError("it is a Git LFS pointer; run git lfs pull")
    state, storages = (_torch_zip if content[:2] == b"PK" else _torch_legacy)(file, content)
    if not isinstance(state, dict):
        raise ValueError("it has no dictionary of tensors")
    state = state["model"] if isinstance(state.get("model"), dict) else state
    if not (views := {name: x.view(storages) for name, x in state.items() if isinstance(x, _Tensor)}):
        raise ValueError("it has no tensors")
    return views


def _safetensors(content: mmap.mmap) -> dict[str, np.ndarray]:
    start = 8 + int.from_bytes(content[:8], "little")
    header, views = json.loads(content[8:start]), {}
    header.pop("__metadata__", None)
    for name, entry in header.items():
        if entry["dtype"] not in TYPES:
            raise ValueError(f"{name} has the unsupported type {entry['dtype']}")
        first, last = entry["data_offsets"]
        stored = memoryview(content)[start + first : start + last]
        views[name] = np.frombuffer(stored, TYPES[entry["dtype"]][1]).reshape(entry["shape"])
    return views


def _torch_zip(file: IO[bytes], content: mmap.mmap) -> tuple[Any, dict[str, memoryview]]:
    """The archive has one pickle, and a member for each storage."""
    with zipfile.ZipFile(file) as archive:
        members = {member.filename.partition("/")[2]: member for member in archive.infolist()}
        with archive.open(members["data.pkl"]) as pickled:
            unpickler = _Unpickler(pickled)
            state = unpickler.load()
        storages = {}
        for key in unpickler.storages:
            member = members[f"data/{key}"]
            if member.compress_type == zipfile.ZIP_STORED:
                # A member's own header has 30 bytes, which end with the lengths of two fields that follow.
                start = member.header_offset + 30
                start += sum(struct.unpack_from("<HH", content, start - 4))
                storages[key] = memoryview(content)[start : start + member.file_size]
            else:
                storages[key] = memoryview(archive.read(member))
    return state, storages


def _torch_legacy(file: IO[bytes], content: mmap.mmap) -> tuple[Any, dict[str, memoryview]]:
    """Five pickles, the last of which lists the storages. Each of those follows, after its length."""
    if _Unpickler(file).load() != LEGACY_MAGIC:
        raise ValueError("it was not saved by torch")
    for _ in ("protocol", "system"):
        _Unpickler(file).load()
    unpickler = _Unpickler(file)
    state, storages = unpickler.load(), {}
    keys, end = _Unpickler(file).load(), file.tell()
    for key in keys:
        start = end + 8
        end = start + int.from_bytes(content[end:start], "little") * unpickler.storages[key].itemsize
        storages[key] = memoryview(content)[start:end]
    if end > len(content):
        raise ValueError("it ends before its last tensor")
    return state, storages


class _Tensor(NamedTuple):
    storage: tuple[str, np.dtype]  # its key and type
    offset: int  # in elements, as the strides are
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    def view(self, storages: Mapping[str, memoryview]) -> np.ndarray:
        key, dtype = self.storage
        elements = np.frombuffer(storages[key], dtype)
        if math.prod(self.shape) == 0:
            return np.empty(self.shape, dtype)
        strides = [stride * dtype.itemsize for stride in self.strides]
        return np.ndarray(self.shape, dtype, elements, self.offset * dtype.itemsize, strides)  # checks bounds


class _Placeholder:
    """Stands for any other object, and ignores all that a pickle can do to one."""

    def __init__(self, *args: object, **kwargs: object) -> None:
        pass

    __call__ = __setstate__ = __setitem__ = append = extend = add = __init__


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file, encoding="latin1")
        self.storages: dict[str, np.dtype] = {}

    def find_class(self, module: str, name: str) -> Any:
        if module == "torch" and name.endswith("Storage"):
            return name
        if module == "torch._utils" and name in ("_rebuild_tensor", "_rebuild_tensor_v2"):
            return lambda *fields: _Tensor(*fields[:4])
        if module == "torch._utils" and name.startswith("_rebuild_parameter"):
            return lambda tensor, *_: tensor
        return OrderedDict if (module, name) == ("collections", "OrderedDict") else _Placeholder

    def persistent_load(self, identifier: Any) -> tuple[str, np.dtype]:
        _, storage, key = identifier[:3]
        if storage not in STORAGE_TYPES:
            raise ValueError(f"it has the unsupported type {storage}")
        return key, self.storages.setdefault(key, np.dtype(STORAGE_TYPES[storage]))
