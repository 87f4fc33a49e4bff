#pragma once

#include <memory>

#include "nuphar/io/vtk.hpp"

namespace nuphar::detail {

/// The files NAME/000000.vti and so on, with an index that lists only whole ones. All ranks make
/// each call together, but for those that are const.
class Series {
 public:
  enum class Format { vti, vtkhdf, vtp };

  explicit Series(std::filesystem::path name, Format format = Format::vti);
  ~Series();
  Series(Series&&) noexcept;
  Series& operator=(Series&&) = delete;

  /// Takes the values a slab at a time, and returns while a thread of its own still writes them.
  void add(Image const& image);
  /// Whether this rank's thread is still at work.
  bool is_writing() const;
  /// Waits for the last image, and lists it.
  void finish();

  void add(PolyData const& data);

  double last_time() const { return times_.empty() ? -infinity : times_.back(); }
  std::filesystem::path index() const;

  /// Goes on from the files of an earlier run, and removes those after this time.
  void resume(double time);

 private:
  struct Pending;

  std::filesystem::path file(std::size_t n) const;
  void write_index() const;

  std::filesystem::path name_;
  Format format_;
  std::vector<double> times_;
  std::unique_ptr<Pending> pending_;
};

}  // namespace nuphar::detail
