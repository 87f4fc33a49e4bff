#include "nuphar/io/checkpoint.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/hdf5.hpp"
#include "io/shared_file.hpp"
#include "io/whole_rows.hpp"
#include "nuphar/core/hash.hpp"
#include "nuphar/parallel/partition.hpp"
#include "nuphar/version.hpp"

namespace nuphar::detail {
namespace {

using Shape = Hdf5File::Shape;

/// A run's checkpoint is recognised by its name alone. The user may put another copy in its place,
/// and --overwrite must replace a damaged one.
constexpr FileOptions checkpoint_options{.fixed_bytes = 0};

template <class Unit>
std::uint64_t checksum_of(std::span<std::byte const> values, std::uint64_t first) {
  std::uint64_t total = 0;
  for (std::size_t n = 0; n < values.size() / sizeof(Unit); ++n) {
    Unit bits;
    std::memcpy(&bits, &values[n * sizeof bits], sizeof bits);
    total += split_mix(bits, first + n);
  }
  return total;
}

/// What a box of one component of a field adds to the checksum of the field's dataset.
std::uint64_t checksum(std::span<std::byte const> values, Word word, Region<3> const& whole,
                       int component, Region<3> const& box) {
  std::int64_t const bytes = std::ssize(values) / box.size();
  std::uint64_t total = 0;
  for (std::int64_t n = 0; n < box.size(); n += box.extent(0)) {
    total += checksum(
        values.subspan(n * bytes, box.extent(0) * bytes), word,
        (component * whole.size() + whole.rank(box.cell(n))) * bytes / static_cast<int>(word));
  }
  return total;
}

/// Turns a cell's index, or the size of a box, into the same along the axes of a field's dataset.
Shape in_dataset(int component, Index<3> const& I, std::int64_t words = 1) {
  return {component, I[2], I[1], I[0] * words};
}

std::int64_t words_in_cell(RawField const& field) {
  return field.stride[0] / static_cast<int>(field.word);
}

Shape shape_of(RawField const& field) {
  Region<3> const whole = field.padded(field.cells());
  return in_dataset(field.components, whole.upper - whole.lower, words_in_cell(field));
}

std::string described(Shape const& shape, Word word) {
  return fmt::format("{} values of {} bytes", fmt::join(shape, " x "), static_cast<int>(word));
}

/// Collects the entries of a checkpoint, and then writes them all.
class Writer final : public Archive {
 public:
  bool reads() const override { return false; }
  bool takes(std::string const& /*name*/, bool wanted) const override { return wanted; }
  void field(std::string const& name, RawField const& field) override {
    fields_.emplace_back(name, field);
  }
  void bytes(std::string const& name, Word word, std::vector<std::byte>& values) override {
    if (is_root()) records_.push_back({name, word, values});
  }

  void write(WrittenFiles& files, std::filesystem::path const& path) const {
    SharedFile file(files, path, checkpoint_options,
                    [&](std::filesystem::path const& part) { return lay_out(part); });
    std::vector<std::uint64_t> sums(fields_.size());
    std::size_t array = 0;
    for (std::size_t n = 0; n < fields_.size(); ++n) {
      RawField const& field = fields_[n].second;
      Region<3> const whole = field.padded(field.cells());
      for (int c = 0; c < field.components; ++c, ++array) {
        gather_rows(
            share_of(whole), [&](Region<3> const& box) { return field.read(box, c); },
            [&](Region<3> const& box, std::vector<std::byte> const& values) {
              sums[n] += checksum(values, field.word, whole, c, box);
              file.put(array, whole, box, values);
            });
      }
    }
    file.close();
    add_over_ranks(sums);
    file.commit([&](std::filesystem::path const& part) {
      Hdf5File done(part, Hdf5File::Mode::amend);
      for (std::size_t n = 0; n < sums.size(); ++n) store_checksum(done, fields_[n].first, sums[n]);
      done.close();
    });
  }

 private:
  struct Record {
    std::string name;
    Word word;
    std::vector<std::byte> values;
  };

  static void store_checksum(Hdf5File& file, std::string const& name, std::uint64_t sum) {
    file.set_attribute(name, "checksum", std::vector{static_cast<std::int64_t>(sum)});
  }

  std::vector<std::uint64_t> lay_out(std::filesystem::path const& path) const {
    Hdf5File file(path, Hdf5File::Mode::create);
    file.set_attribute("/", "format_version", std::vector<std::int64_t>{checkpoint_format});
    file.set_attribute("/", "nuphar_version", std::string(version));
    for (auto const& [name, word, values] : records_) {
      file.write(name, word, values);
      store_checksum(file, name, checksum(values, word));
    }
    std::vector<std::uint64_t> offsets;
    for (auto const& [name, field] : fields_) {
      std::uint64_t const first = file.reserve(name, field.word, shape_of(field));
      for (int c = 0; c < field.components; ++c)
        offsets.push_back(first + c * field.padded(field.cells()).size() * field.stride[0]);
    }
    file.close();
    return offsets;
  }

  std::vector<std::pair<std::string, RawField>> fields_;
  std::vector<Record> records_;
};

}  // namespace

std::uint64_t checksum(std::span<std::byte const> values, Word word, std::int64_t first) {
  if (word == Word::byte) return checksum_of<std::uint8_t>(values, first);
  return (word == Word::single ? checksum_of<std::uint32_t> : checksum_of<std::uint64_t>)(values,
                                                                                          first);
}

Error damaged(std::filesystem::path const& path, std::string const& symptom) {
  return {
      Error::Kind::bad_input,
      fmt::format("{} is damaged: {}. It is left as it is. Put a good copy in its place, or start "
                  "anew with --overwrite.",
                  path.string(), symptom)};
}

void write_checkpoint(WrittenFiles& files, std::filesystem::path const& path,
                      Serializer const& serialize) {
  Writer writer;
  serialize(writer);
  writer.write(files, path);
}

void adopt_checkpoint(WrittenFiles& files, std::filesystem::path const& path) {
  files.adopt(path, checkpoint_options);
}

std::optional<std::string> case_in_checkpoint(std::filesystem::path const& path) try {
  if (!is_taken(path)) return {};
  Hdf5File const file(path, Hdf5File::Mode::read);
  if (!file.has_attribute("/", "nuphar_version")) return {};
  std::string const name = "case/text";
  if (std::ranges::count(file.names(), name) == 0 || file.shape(name).size() != 1) return "";
  auto const bytes = file.read(name, {0}, file.shape(name));
  return std::string(reinterpret_cast<char const*>(bytes.data()), bytes.size());
} catch (Error const&) {
  return {};
}

Checkpoint::Checkpoint(std::filesystem::path path)
    : path_(std::move(path)), file_(std::make_unique<Hdf5File>(path_, Hdf5File::Mode::read)) {
  if (auto const format = file_->integer_attribute("/", "format_version");
      format > checkpoint_format) {
    throw Error(
        Error::Kind::bad_input,
        fmt::format("{} has format version {}, and this Nuphar reads up to version {}. Use a "
                    "newer Nuphar.",
                    path_.string(), format, checkpoint_format));
  }
  for (std::string const& name : file_->names()) names_.insert(name);
  unread_ = names_;
  verify();
}

Checkpoint::~Checkpoint() = default;

void Checkpoint::verify() const {
  std::vector<std::uint64_t> sums;
  std::int64_t turn = 0;
  auto const is_my_turn = [&] { return turn++ % rank_count() == this_rank(); };
  for (std::string const& name : names_) {
    Shape const shape = file_->shape(name);
    Word const word = file_->word(name);
    std::uint64_t& sum = sums.emplace_back(0);
    if (shape.size() != 4) {
      if (is_my_turn()) sum = checksum(file_->read(name, Shape(shape.size()), shape), word);
      continue;
    }
    Region<3> const whole{{}, vec<3>([&](auto j) { return static_cast<int>(shape[3 - j]); })};
    for (int c = 0; c < shape[0]; ++c) {
      each_slab(whole, [&](Region<3> const& box) {
        if (!is_my_turn()) return;
        sum += checksum(
            file_->read(name, in_dataset(c, box.lower), in_dataset(1, box.upper - box.lower)), word,
            whole, c, box);
      });
    }
  }
  add_over_ranks(sums);
  auto sum = sums.begin();
  for (std::string const& name : names_) {
    if (*sum++ != static_cast<std::uint64_t>(file_->integer_attribute(name, "checksum")))
      throw damaged(path_, fmt::format("the checksum of {} is wrong", name));
  }
}

Error Checkpoint::misfit(std::string const& name, std::string const& how) const {
  return {
      Error::Kind::bad_input,
      fmt::format("{} does not fit this run: its entry {} {}. Resume with the program that wrote "
                  "it, or choose another folder with --out.",
                  path_.string(), name, how)};
}

void Checkpoint::open_entry(std::string const& name) {
  if (!takes(name)) throw misfit(name, "is missing");
  unread_.erase(name);
}

void Checkpoint::require_read(std::string const& prefix) const {
  auto const first = unread_.lower_bound(prefix);
  if (first != unread_.end() && first->starts_with(prefix)) throw misfit(*first, "would be lost");
}

void Checkpoint::field(std::string const& name, RawField const& field) {
  open_entry(name);
  if (file_->shape(name) != shape_of(field) || file_->word(name) != field.word) {
    throw misfit(name, fmt::format("has {}, and the run has {}",
                                   described(file_->shape(name), file_->word(name)),
                                   described(shape_of(field), field.word)));
  }
  Region<3> const whole = field.padded(field.cells());
  std::int64_t const words = words_in_cell(field);
  for (int c = 0; c < field.components; ++c) {
    each_slab(cover_of(whole), [&](Region<3> const& box) {
      field.write(box, c,
                  file_->read(name, in_dataset(c, box.lower - whole.lower, words),
                              in_dataset(1, box.upper - box.lower, words)));
    });
  }
}

void Checkpoint::bytes(std::string const& name, Word word, std::vector<std::byte>& values) {
  open_entry(name);
  Shape const shape = file_->shape(name);
  if (shape.size() != 1 || file_->word(name) != word) throw misfit(name, "has another type");
  values = file_->read(name, {0}, shape);
}

int Checkpoint::components(std::string const& name) const {
  return static_cast<int>(file_->shape(name).at(0));
}

std::int64_t Checkpoint::words_in_row(std::string const& name) const {
  return file_->shape(name).at(3);
}

std::vector<double> Checkpoint::values(std::string const& name, int dimensions, int component,
                                       Region<3> const& box) const {
  Index<3> const first = box.lower + Index<3>{ghosts, ghosts, dimensions == 3 ? ghosts : 0};
  auto const bytes =
      file_->read(name, in_dataset(component, first), in_dataset(1, box.upper - box.lower));
  return widened(bytes, file_->word(name));
}

}  // namespace nuphar::detail
