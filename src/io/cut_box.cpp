#include "nuphar/io/contour.hpp"

#ifdef NUPHAR_VTK
#include <vtkCellArray.h>
#include <vtkDoubleArray.h>
#include <vtkFlyingEdges2D.h>
#include <vtkFlyingEdges3D.h>
#include <vtkImageData.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#else
#include <stdexcept>
#endif

namespace nuphar::detail {

#ifdef NUPHAR_VTK

namespace {

template <class Filter>
void cut_with(vtkImageData* image, double level, std::vector<Corner>& corners) {
  vtkNew<Filter> filter;
  filter->SetInputData(image);
  filter->SetValue(0, level);
  filter->ComputeScalarsOff();
  if constexpr (requires { filter->ComputeNormalsOff(); }) filter->ComputeNormalsOff();
  filter->Update();
  vtkPolyData* const surface = filter->GetOutput();
  for (vtkCellArray* const cells : {surface->GetPolys(), surface->GetLines()}) {
    vtkDataArray* const ids = cells->GetConnectivityArray();
    for (vtkIdType n = 0; n < ids->GetNumberOfTuples(); ++n) {
      Vec3 point;
      surface->GetPoint(static_cast<vtkIdType>(ids->GetTuple1(n)), point.values);
      corners.push_back(converted<float>(point));
    }
  }
}

}  // namespace

bool has_vtk() { return true; }

void cut_box(Region<3> const& box, int dimensions, std::vector<double>& values, double level,
             std::vector<Corner>& corners) {
  vtkNew<vtkDoubleArray> array;
  array->SetArray(values.data(), std::ssize(values), 1);
  vtkNew<vtkImageData> image;
  image->SetExtent(box.lower[0], box.upper[0] - 1, box.lower[1], box.upper[1] - 1, box.lower[2],
                   box.upper[2] - 1);
  image->GetPointData()->SetScalars(array);
  (dimensions == 3 ? cut_with<vtkFlyingEdges3D> : cut_with<vtkFlyingEdges2D>)(image, level,
                                                                              corners);
}

#else

bool has_vtk() { return false; }

void cut_box(Region<3> const& /*box*/, int /*dimensions*/, std::vector<double>& /*values*/,
             double /*level*/, std::vector<Corner>& /*corners*/) {
  throw std::logic_error("this build has no VTK");
}

#endif

}  // namespace nuphar::detail
