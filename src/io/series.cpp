#include "nuphar/io/series.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "io/background.hpp"
#include "io/shared_file.hpp"
#include "nuphar/exec/device.hpp"
#include "nuphar/io/file.hpp"
#include "nuphar/parallel/communicator.hpp"
#include "nuphar/parallel/partition.hpp"

namespace nuphar::detail {
namespace {

/// Only snapshots take this format, so the names need no escapes.
std::string json_index(std::vector<TimedFile> const& files) {
  std::vector<std::string> lines;
  lines.reserve(files.size());
  for (auto const& [time, file] : files)
    lines.push_back(fmt::format(R"({{"name": "{}", "time": {}}})", file, time));
  return fmt::format("{{\"file-series-version\": \"1.0\", \"files\": [\n{}\n]}}\n",
                     fmt::join(lines, ",\n"));
}

/// The time of a file that the index does not list.
constexpr double unlisted = -infinity;

/// The number after each `key` in a text.
std::vector<double> numbers_after(std::string const& text, std::string const& key) {
  std::vector<double> numbers;
  for (auto at = text.find(key); at != std::string::npos; at = text.find(key, at + 1)) {
    at = min(text.find_first_not_of(" :", at + key.size()), text.size());
    std::from_chars(&text[at], text.data() + text.size(), numbers.emplace_back(unlisted));
  }
  return numbers;
}

/// The numbers of the files with this ending that a text names.
std::vector<std::size_t> files_in(std::string const& text, std::string const& ending) {
  std::vector<std::size_t> numbers;
  for (auto at = text.find(ending); at != std::string::npos; at = text.find(ending, at + 1)) {
    auto const first = text.find_last_not_of("0123456789", at - 1) + 1;
    bool const ends = at + ending.size() == text.size() || text[at + ending.size()] == '"';
    if (ends && at >= first + 6 && at <= first + 8)
      numbers.push_back(std::stoul(text.substr(first, at - first)));
  }
  return numbers;
}

/// The time of each file by its number, since a user may have thinned the index out. Nothing if the
/// index is not whole.
std::optional<std::vector<double>> times_in(std::string const& index, std::string const& ending) {
  bool const is_json = ending == ".vtkhdf";
  auto const times = numbers_after(index, is_json ? "\"time\"" : " timestep=\"");
  auto const files = files_in(index, ending);
  if (times.size() != files.size() || index.find(is_json ? "]" : "</VTKFile>") == std::string::npos)
    return {};
  std::vector<double> all;
  for (std::size_t n = 0; n < files.size(); ++n) {
    all.resize(max(all.size(), files[n] + 1), unlisted);
    all[files[n]] = times[n];
  }
  return all;
}

/// The number that follows those of all files with this ending in a folder.
std::size_t next_number(std::filesystem::path const& folder, std::string const& ending) {
  std::size_t next = 0;
  std::error_code ignored;
  for (auto const& entry : std::filesystem::directory_iterator(folder, ignored)) {
    for (std::size_t const n : files_in(entry.path().filename(), ending)) next = max(next, n + 1);
  }
  return next;
}

}  // namespace

struct Series::Pending {
  SharedFile file;
  Background writer{static_cast<std::size_t>(max(idle_host_memory(), 1 << 24))};

  Pending(std::filesystem::path const& path, SharedFile::LayOut const& lay_out)
      : file(path, lay_out) {}
};

Series::Series(std::filesystem::path name, Format format)
    : name_(std::move(name)), format_(format) {}
Series::~Series() = default;
Series::Series(Series&&) noexcept = default;

void Series::add(Image const& image) {
  finish();
  pending_ =
      std::make_unique<Pending>(name_.parent_path() / file(times_.size()), [&](auto const& path) {
        return (format_ == Format::vti ? lay_out_vti : lay_out_vtkhdf)(path, image);
      });
  times_.push_back(image.time);
  SharedFile& out = pending_->file;
  Region<3> const whole = image.grid.cells();
  bool const is_slice = image.flat_axis >= 0;
  for (std::size_t n = 0; n < image.arrays.size(); ++n) {
    each_slab(is_slice ? whole : share_of(whole), [&](Region<3> const& box) {
      auto values = as_words(image.arrays[n].values(box), image.word());
      if (is_slice && !is_root()) return;
      std::size_t const bytes = values.size();
      pending_->writer.add(
          bytes, [&out, n, whole, box, own = std::move(values)] { out.put(n, whole, box, own); });
    });
  }
  pending_->writer.add(0, [&out] { out.close(); });
}

bool Series::is_writing() const { return pending_ && pending_->writer.is_busy(); }

void Series::finish() {
  if (!pending_) return;
  pending_->writer.wait();
  pending_->file.commit();
  pending_.reset();
  as_root([&] { write_index(); });
}

void Series::add(PolyData const& data) {
  times_.push_back(data.time);
  as_root([&] {
    write_vtp(name_.parent_path() / file(times_.size() - 1), data);
    write_index();
  });
}

void Series::resume(double time) {
  as_root([&] {
    std::error_code ignored;
    std::string const ending = file(0).extension();
    auto const known = times_in(exists(index(), ignored) ? read_text(index()) : "", ending);
    if (!known) {
      times_.assign(next_number(name_, ending), unlisted);
      if (times_.empty()) return;
      return fmt::print(stderr,
                        "warning: {} is lost or damaged. The files that it listed stay, and it "
                        "will list only new ones.\n",
                        index().string());
    }
    std::size_t const listed = known->size();
    times_.assign(known->begin(),
                  std::ranges::find_if(*known, [&](double own) { return own > time; }));
    write_index();
    // One more may have been on its way.
    for (std::size_t n = times_.size(); n <= listed; ++n) {
      remove(name_.parent_path() / file(n), ignored);
      remove(name_.parent_path() / file(n) += ".part", ignored);
    }
  });
  times_ = from_root(times_);
}

std::filesystem::path Series::index() const {
  return name_.string() + (format_ == Format::vtkhdf ? ".vtkhdf.series" : ".pvd");
}

std::filesystem::path Series::file(std::size_t n) const {
  return name_.filename() /
         fmt::format("{:06}.{}", n, std::array{"vti", "vtkhdf", "vtp"}[static_cast<int>(format_)]);
}

void Series::write_index() const {
  std::vector<TimedFile> files;
  for (std::size_t n = 0; n < times_.size(); ++n) {
    if (times_[n] != unlisted) files.push_back({times_[n], file(n)});
  }
  OutputFile out(index());
  out.write(format_ == Format::vtkhdf ? json_index(files) : pvd_index(files));
  if (format_ != Format::vtp) out.sync();
  out.close();
}

}  // namespace nuphar::detail
