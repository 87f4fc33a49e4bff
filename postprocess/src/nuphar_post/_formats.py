"""Reads VTK's file formats. Only those cells of a grid that are asked for come into memory."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, Protocol
from xml.etree import ElementTree

import h5py  # type: ignore[import-untyped]
import numpy as np
from vtkmodules.vtkCommonCore import vtkObject
from vtkmodules.vtkCommonDataModel import vtkDataObject, vtkPolyData
from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline
from vtkmodules.vtkIOXML import vtkXMLImageDataReader, vtkXMLPolyDataReader

from ._problems import reading
from ._types import Array

Window = tuple[range, ...]


class GridFile(Protocol):
    path: Path
    time: float
    names: tuple[str, ...]
    origin: Array
    spacing: float
    # The base grid is level 0, and each level of boxes halves the spacing.
    level: int
    # These are the counts along x, y and z. The count is 0 along an axis on which the file is flat.
    cells: tuple[int, ...]

    def read(self, name: str, window: Window) -> Array:
        """Reads the cells in a range along each of x, y and z, indexed [z, y, x, component]."""


@contextmanager
def _vtk_reader(kind: Any, path: Path) -> Iterator[Any]:
    """Yields a reader that has read the header. Faults are raised, and VTK prints nothing."""
    shown = vtkObject.GetGlobalWarningDisplay()
    vtkObject.GlobalWarningDisplayOff()
    try:
        with reading(path):
            with path.open("rb") as file:
                # VTK does not notice if the file is truncated within the last layer of values.
                file.seek(max(path.stat().st_size - 32, 0))
                _require(b"</VTKFile>" in file.read())
            reader = kind()
            reader.SetFileName(str(path))
            reader.UpdateInformation()
            yield reader
    finally:
        vtkObject.SetGlobalWarningDisplay(shown)


def _require(sound: object) -> None:
    if not sound:
        raise ValueError("it is cut off or damaged")


class Vti:
    def __init__(self, path: Path, level: int = 0) -> None:
        self.path, self.level = path, level
        with _vtk_reader(vtkXMLImageDataReader, path) as reader:
            count = reader.GetNumberOfCellArrays()
            self.names = tuple(reader.GetCellArrayName(n) for n in range(count))
            _require(self.names)
            header = reader.GetOutputInformation(0)
            self.time = float(header.Get(vtkStreamingDemandDrivenPipeline.TIME_STEPS())[0])
            self.cells = tuple(header.Get(vtkStreamingDemandDrivenPipeline.WHOLE_EXTENT())[1::2])
            self.origin: Array = np.array(header.Get(vtkDataObject.ORIGIN()))
            self.spacing = float(header.Get(vtkDataObject.SPACING())[0])

    def read(self, name: str, window: Window) -> Array:
        x, y, z = window
        if z.step > 1 and len(z) > 1:
            # VTK cannot skip cells, so a thinned grid is read a layer at a time.
            return np.concatenate([self.read(name, (x, y, range(k, k + 1))) for k in z])
        with _vtk_reader(vtkXMLImageDataReader, self.path) as reader:
            reader.GetCellDataArraySelection().DisableAllArrays()
            reader.SetCellArrayStatus(name, 1)
            ends = zip(window, self.cells, strict=True)
            reader.UpdateExtent([end for r, n in ends for end in (r[0], min(r[-1] + 1, n))])
            values = reader.GetOutput().GetCellData().GetArray(name)
            _require(values is not None)
            block = np.asarray(memoryview(values)).reshape(
                len(z), y[-1] - y[0] + 1, x[-1] - x[0] + 1, -1
            )
            return np.ascontiguousarray(block[:, :: y.step, :: x.step])


class VtkHdf:
    level = 0

    def __init__(self, path: Path) -> None:
        self.path = path
        with reading(path), h5py.File(path, locking=False) as file:
            root = file["VTKHDF"]
            self.names = tuple(root["CellData"])
            self.time = float(root["FieldData/TimeValue"][0])
            self.cells = tuple(root["CellData"][self.names[0]].shape[2::-1])
            self.origin: Array = np.array(root.attrs["Origin"])
            self.spacing = float(root.attrs["Spacing"][0])

    def read(self, name: str, window: Window) -> Array:
        with reading(self.path), h5py.File(self.path, locking=False) as file:
            part = tuple(slice(r[0], r[-1] + 1, r.step) for r in reversed(window))
            block: Array = file["VTKHDF/CellData"][name][part]
            return block.reshape(*block.shape[:3], -1)


@dataclass(eq=False)
class VtkHdfBox:
    """A box of an OverlappingAMR file, which has one list of cells for all the boxes of a level."""

    path: Path
    time: float
    names: tuple[str, ...]
    origin: Array
    spacing: float
    level: int
    cells: tuple[int, ...]
    # This is the place of its first cell in that list.
    start: int

    def read(self, name: str, window: Window) -> Array:
        (x, y, z), (nx, ny, _) = window, self.cells
        with reading(self.path), h5py.File(self.path, locking=False) as file:
            values = file[f"VTKHDF/Level{self.level}/CellData"][name]
            block = np.empty((len(z), len(y), len(x), math.prod(values.shape[1:])), values.dtype)
            for layer, k in zip(block, z, strict=True):
                first, stop = (self.start + nx * (ny * k + j) for j in (y[0], y[-1] + 1))
                rows = values[first:stop].reshape(y[-1] - y[0] + 1, nx, -1)
                layer[:] = rows[:: y.step, x[0] : x[-1] + 1 : x.step]
            return block


def _vtkhdf_grids(path: Path) -> Iterator[GridFile]:
    with h5py.File(path, locking=False) as file:
        root = file["VTKHDF"]
        if "Level0" not in root:
            yield VtkHdf(path)
            return
        time, names = float(root["FieldData/TimeValue"][0]), tuple(root["Level0/CellData"])
        for level in range(sum(name.startswith("Level") for name in root)):
            group, start = root[f"Level{level}"], 0
            spacing = float(group.attrs["Spacing"][0])
            for first, last in group["AMRBox"][:].reshape(-1, 3, 2).swapaxes(1, 2):
                cells = tuple(map(int, last - first + 1))
                origin = root.attrs["Origin"] + spacing * first
                if level and cells[2] == 1:
                    # The one layer of a 2D run lies around z = 0 at every level.
                    origin[2] = -spacing / 2
                yield VtkHdfBox(path, time, names, origin, spacing, level, cells, start)
                start += math.prod(cells)


def _vthb_grids(path: Path) -> Iterator[GridFile]:
    for block in ElementTree.parse(path).iter("Block"):
        for box in block.iter("DataSet"):
            yield Vti(path.parent / box.attrib["file"], int(block.attrib["level"]))


def open_grids(path: Path) -> list[GridFile]:
    """Returns the base grid of a snapshot's file, and then its boxes from coarse to fine."""
    reader = {".vtkhdf": _vtkhdf_grids, ".vthb": _vthb_grids}.get(path.suffix)
    with reading(path):
        grids: list[GridFile] = list(reader(path)) if reader else [Vti(path)]
        levels = [grid.level for grid in grids]
        _require(levels.count(0) == 1 and all(0 <= b - a <= 1 for a, b in pairwise([0, *levels])))
        return grids


def read_surface(path: Path) -> vtkPolyData:
    with _vtk_reader(vtkXMLPolyDataReader, path) as reader:
        _require(reader.Update() is not False and not reader.GetErrorCode())
        surface: vtkPolyData = reader.GetOutput()
        return surface


def read_corners(path: Path) -> Array:
    """Reads the points that each segment or triangle of a .vtp file joins."""
    surface = read_surface(path)
    cells, width = (
        (surface.GetLines(), 2) if surface.GetNumberOfLines() else (surface.GetPolys(), 3)
    )
    if not cells.GetNumberOfCells():
        return np.zeros((0, width), int)
    corners: Any = cells.GetConnectivityArray()
    return np.array(memoryview(corners)).reshape(-1, width)


def map_points(path: Path) -> dict[str, Array]:
    """Maps the arrays of a .vtp file's points into memory, with the points as "position".

    VTK's reader would load all the points and their vertices, of which a picture needs few.
    """
    with reading(path):
        content = np.asarray(np.memmap(path, np.uint8, "r"))
        head, mark, _ = content[:16384].tobytes().partition(b'<AppendedData encoding="raw">\n_')
        _require(mark and b"</VTKFile>" in content[-32:].tobytes())
        root = ElementTree.fromstring(head + b"</VTKFile>")
        order = "<" if root.get("byte_order") == "LittleEndian" else ">"
        (piece,) = root.iter("Piece")
        (points,) = piece.findall("Points/DataArray")
        tags = {tag.attrib["Name"]: tag for tag in piece.findall("PointData/DataArray")}
        count, arrays = int(piece.attrib["NumberOfPoints"]), {}
        for name, tag in ({"position": points} | tags).items():
            start = len(head + mark) + int(tag.attrib["offset"])
            width = int(tag.attrib["NumberOfComponents"])
            (size,) = np.frombuffer(content, f"{order}u8", 1, start)
            _require(tag.get("type") == "Float64" and size == 8 * count * width)
            values = np.frombuffer(content, f"{order}f8", count * width, start + 8)
            arrays[name] = values.reshape(count, width) if width > 1 else values
        return arrays
