"""Triangulated surfaces, cut from a field or read from a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from vtkmodules.util import numpy_support
from vtkmodules.vtkCommonDataModel import vtkImageData, vtkPolyData
from vtkmodules.vtkFiltersCore import vtkFlyingEdges3D, vtkPolyDataNormals

from ._formats import read_surface
from ._snapshot import Snapshot
from ._types import Array

# VTK gives these two functions no type annotations.
_to_vtk: Any = numpy_support.numpy_to_vtk
_from_vtk: Any = numpy_support.vtk_to_numpy


@dataclass(frozen=True)
class Mesh:
    points: Array
    normals: Array
    # Each point is coloured by its value here. NaN stands for the grey of a body.
    values: Array
    triangles: Array


NOTHING = Mesh(np.zeros((0, 3)), np.zeros((0, 3)), np.zeros(0), np.zeros((0, 3), int))


def joined(meshes: Sequence[Mesh]) -> Mesh:
    if len(meshes) == 1:
        return meshes[0]
    starts = np.cumsum([0, *(len(mesh.points) for mesh in meshes[:-1])])
    return Mesh(
        np.concatenate([mesh.points for mesh in meshes]),
        np.concatenate([mesh.normals for mesh in meshes]),
        np.concatenate([mesh.values for mesh in meshes]),
        np.concatenate([mesh.triangles + n for mesh, n in zip(meshes, starts, strict=True)]),
    )


def _mesh(surface: vtkPolyData, value: float) -> Mesh:
    if surface.GetNumberOfPolys() == 0:
        return NOTHING
    points = _from_vtk(surface.GetPoints().GetData())
    colours = surface.GetPointData().GetArray("colours")
    return Mesh(
        points,
        _from_vtk(surface.GetPointData().GetNormals()),
        np.full(len(points), value, np.float32) if colours is None else _from_vtk(colours),
        _from_vtk(surface.GetPolys().GetConnectivityArray()).reshape(-1, 3),
    )


def _colour(data: vtkImageData | vtkPolyData, colours: Array | float) -> float:
    """Attaches an array of colours to the points, or else returns the one colour of them all."""
    if not isinstance(colours, np.ndarray):
        return colours
    array = _to_vtk(colours.ravel("F"))
    array.SetName("colours")
    data.GetPointData().AddArray(array)
    return 0


def contour(snapshot: Snapshot, field: Array, level: float, colours: Array | float) -> Mesh:
    """Returns the surface on which a field equals `level`. Its normals point to lower values."""
    image = vtkImageData()
    image.SetDimensions(*field.shape)
    image.SetOrigin(*(at[0] for at in snapshot.coordinates.values()))
    image.SetSpacing(*(at[1] - at[0] for at in snapshot.coordinates.values()))
    image.GetPointData().SetScalars(_to_vtk(field.ravel("F")))
    value = _colour(image, colours)
    cutter = vtkFlyingEdges3D()
    cutter.SetInputData(image)
    cutter.SetValue(0, level)
    cutter.InterpolateAttributesOn()
    cutter.Update()
    return _mesh(cutter.GetOutput(), value)


def outside(mesh: Mesh, boxes: Sequence[Snapshot]) -> Mesh:
    """Leaves out the triangles that lie wholly among the centres of the cells of any box.

    Those that cross the side of a box stay, so that no gap opens between two levels.
    """
    hidden = np.zeros(len(mesh.triangles), bool)
    for box in boxes:
        low, high = np.transpose([at[[0, -1]] for at in box.coordinates.values()])
        hidden |= ((low <= mesh.points) & (mesh.points <= high)).all(1)[mesh.triangles].all(1)
    if not hidden.any():
        return mesh
    used, triangles = np.unique(mesh.triangles[~hidden], return_inverse=True)
    return Mesh(mesh.points[used], mesh.normals[used], mesh.values[used], triangles.reshape(-1, 3))


def read_lines(path: Path) -> Array:
    """Reads the segments in a file from a 2D run, indexed [segment, end, axis]."""
    data = read_surface(path)
    if data.GetNumberOfLines() == 0:
        return np.zeros((0, 2, 2))
    ends = _from_vtk(data.GetLines().GetConnectivityArray()).reshape(-1, 2)
    return np.asarray(_from_vtk(data.GetPoints().GetData())[ends, :2])


def read_mesh(path: Path, colours: Array | float) -> Mesh:
    surface = read_surface(path)
    value = _colour(surface, colours)
    smoother = vtkPolyDataNormals()
    smoother.SetInputData(surface)
    smoother.SetFeatureAngle(60)
    smoother.Update()
    return _mesh(smoother.GetOutput(), value)
