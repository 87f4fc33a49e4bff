#include "io/written_files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <sstream>
#include <utility>

#include "io/descriptor.hpp"
#include "nuphar/io/file.hpp"

namespace nuphar::detail {
namespace {

constexpr std::string_view heading = "nuphar-files 1";

/// The fingerprint of a file that is still being written, which any content matches.
constexpr Fingerprint any_content{.whole = false};

std::string line_of(std::string const& name, Fingerprint const& print) {
  return fmt::format("{} {} {} {}\n", print.whole ? "whole" : "start", print.bytes, print.checksum,
                     name);
}

void rename_file(std::filesystem::path const& from, std::filesystem::path const& to) {
  std::error_code error;
  rename(from, to, error);
  if (error) throw unwritable(to, error.message());
}

void sync_file(std::filesystem::path const& path) { Descriptor(path, O_RDONLY).sync(); }

}  // namespace

bool is_taken(std::filesystem::path const& path) {
  std::error_code ignored;
  return exists(symlink_status(path, ignored));
}

WrittenFiles::~WrittenFiles() {
  for (auto const& file : begun_) unlink(part_of(file.first).c_str());
}

bool WrittenFiles::load() {
  entries_.clear();
  unsaved_lines_.clear();
  can_append_ = false;
  if (!is_taken(record_)) return false;
  std::istringstream lines{std::string(MappedFile(record_).bytes())};
  bool found = false;
  // A last line with no line end was cut short by a kill, before its file appeared.
  for (std::string line; std::getline(lines, line) && !(found && lines.eof()); found = true) {
    if (line.ends_with('\r')) line.pop_back();
    if (found) {
      read_entry(line);
    } else if (line != heading) {
      throw Error(Error::Kind::bad_input,
                  fmt::format("{} should list the files that a run wrote, but it is damaged or "
                              "from a newer Nuphar. Use a newer Nuphar, or move this file away.",
                              record_.string()));
    }
  }
  return found;
}

/// A damaged line is passed over, so its file counts as the user's.
void WrittenFiles::read_entry(std::string const& line) {
  std::istringstream words(line);
  std::string kind;
  std::string name;
  Fingerprint print;
  words >> kind >> print.bytes >> print.checksum;
  if (!std::getline(words.ignore(), name)) return;
  std::filesystem::path const path = name;
  if (path.is_absolute() || std::count(path.begin(), path.end(), "..") > 0) return;
  print.whole = kind == "whole";
  if (print.whole || kind == "start") entries_[name].push_back(print);
  if (kind == "gone") entries_.erase(name);
}

std::vector<std::filesystem::path> WrittenFiles::paths() const {
  std::vector<std::filesystem::path> all;
  all.reserve(entries_.size());
  for (auto const& entry : entries_) all.push_back(folder() / entry.first);
  return all;
}

bool WrittenFiles::owns(std::filesystem::path const& path) const {
  auto const entry = entries_.find(key(path));
  if (entry == entries_.end()) return false;
  // A crash of the machine can leave a file of the run empty.
  std::error_code ignored;
  return file_size(path, ignored) == 0 ||
         std::ranges::any_of(entry->second, [&](auto const& print) { return print.matches(path); });
}

std::optional<std::filesystem::path> WrittenFiles::obstacle(
    std::filesystem::path const& path) const {
  std::filesystem::path parent = folder();
  for (auto const& name : std::filesystem::path(key(path)).parent_path()) {
    parent /= name;
    if (std::error_code ignored; is_taken(parent) && !is_directory(parent, ignored)) return parent;
  }
  for (auto const& file : {path, part_of(path)}) {
    if (is_taken(file) && !owns(file)) return file;
  }
  return {};
}

void WrittenFiles::require_free(std::filesystem::path const& path, Error::Kind kind) const {
  auto const file = obstacle(path);
  if (!file) return;
  throw Error(
      kind,
      fmt::format(
          "{} is in the way: this run needs its name, and {}. It is left as "
          "it is. Move it away, or choose another output folder.",
          file->string(),
          lists(*file)
              ? "it has changed since a run wrote it"
              : "it is an input of the case, or no earlier run here is known to have written it"));
}

void WrittenFiles::adopt(std::filesystem::path const& path, FileOptions const& options) {
  auto const print = fingerprint_of(path, options.fixed_bytes);
  if (!print || (lists(path) && entries_[key(path)].back() == *print)) return;
  add_entry(path, *print);
  has_unsaved_adoptions_ = true;
}

void WrittenFiles::disown(std::filesystem::path const& path) {
  std::error_code ignored;
  auto const name = canonical(path, ignored).filename();
  for (auto const& file : paths()) {
    if (file.filename() == name && equivalent(file, path, ignored)) drop_entries(key(file));
  }
}

std::filesystem::path WrittenFiles::begin(std::filesystem::path const& path,
                                          FileOptions const& options) {
  require_free(path, Error::Kind::resources);
  auto part = part_of(path);
  // A rank of a killed run may still have the old part open, so that one is not used again.
  remove(part);
  add_entry(part, any_content);
  save(options.durable);
  make_folder_for(part);
  // Of two runs that share a linked folder, only one can make the part.
  Descriptor(part, O_WRONLY | O_CREAT | O_EXCL).close();
  begun_[path] = options;
  return part;
}

void WrittenFiles::commit(std::filesystem::path const& path) {
  FileOptions const options = begun_.at(path);
  auto const part = part_of(path);
  auto const print = fingerprint_of(part, options.fixed_bytes);
  if (!print) throw unwritable(path, "it cannot be read back");
  if (options.durable) sync_file(part);
  require_free(path, Error::Kind::resources);
  add_entry(path, *print);
  save(options.durable);
  rename_file(part, path);
  begun_.erase(path);
  entries_[key(path)] = {*print};
  if (options.durable) sync_file(absolute(path).parent_path());
  drop_entries(key(part));
  save(false);
}

void WrittenFiles::write(std::filesystem::path const& path, std::string_view text,
                         FileOptions const& options) {
  write_text(begin(path, options), text);
  commit(path);
}

void WrittenFiles::remove(std::filesystem::path const& path) {
  // The entry of a file that is out of reach, as on a disk that is not mounted, is kept.
  std::error_code error;
  if (lists(path) && !is_taken(path) && exists(absolute(path).parent_path(), error))
    drop_entries(key(path));
  if (!owns(path)) return;
  // Adopted files may be recognisable only by each other. Otherwise this writes nothing, so that it
  // can make room on a full disk.
  if (has_unsaved_adoptions_) save(true);
  std::filesystem::remove(path, error);
  if (error) throw unwritable(path, error.message());
  drop_entries(key(path));
}

void WrittenFiles::add_entry(std::filesystem::path const& path, Fingerprint const& print) {
  unsaved_lines_ += line_of(key(path), print);
  entries_[key(path)].push_back(print);
}

void WrittenFiles::drop_entries(std::string const& name) {
  unsaved_lines_ += fmt::format("gone 0 0 {}\n", name);
  entries_.erase(name);
}

void WrittenFiles::save(bool durable) {
  if (!std::exchange(can_append_, false) || !is_taken(record_)) compact();
  OutputFile file(record_, OutputFile::Mode::append);
  file.write(unsaved_lines_);
  if (durable) file.sync();
  file.close();
  unsaved_lines_.clear();
  has_unsaved_adoptions_ = false;
  can_append_ = true;
}

/// Writes the record anew, with one line for each file that it lists. The fingerprints that it
/// leaves out are those of content that has been replaced.
void WrittenFiles::compact() {
  std::string text = fmt::format("{}\n", heading);
  for (auto const& entry : entries_) {
    auto const matches = [&](auto const& print) { return print.matches(folder() / entry.first); };
    auto const& prints = entry.second;
    text += line_of(entry.first, *std::find_if(prints.rbegin(), prints.rend() - 1, matches));
  }
  auto const part = part_of(record_);
  make_folder_for(part);
  write_text(part, text);
  sync_file(part);
  rename_file(part, record_);
}

void set_aside(std::filesystem::path const& path, std::string suffix) {
  auto const aside = [&] {
    return path.parent_path() / (path.stem().string() + '-' + suffix + path.extension().string());
  };
  while (is_taken(aside())) suffix += "-again";
  rename_file(path, aside());
  fmt::print(stderr, "warning: {} is not as the run wrote it. It is kept as {}.\n", path.string(),
             aside().string());
}

}  // namespace nuphar::detail
