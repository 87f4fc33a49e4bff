// The record of the files that a run wrote, through which all output goes. docs/checkpoint.md
// describes its format.
#pragma once

#include <map>
#include <vector>

#include "io/fingerprint.hpp"
#include "nuphar/core/error.hpp"

namespace nuphar::detail {

/// The name of the record in an output folder.
inline constexpr char const* record_name = ".nuphar-files";

/// The name that a file has until it is whole.
inline std::filesystem::path part_of(std::filesystem::path path) { return path += ".part"; }

/// Whether anything has this name, even a link that leads nowhere.
bool is_taken(std::filesystem::path const& path);

struct FileOptions {
  /// For a file that changes later, the number of bytes at its start by which it is recognised.
  std::optional<std::uint64_t> fixed_bytes;
  /// Whether to wait for the disk, so that the file and its entry outlast a crash of the machine.
  bool durable = false;
};

/// A run owns a file if the record has its name and the file still has the recorded fingerprint.
/// Only such files are ever removed or replaced. Each entry is written before its file appears, so
/// the record holds after a kill at any moment. Only the root rank uses this class.
class WrittenFiles {
 public:
  /// The files lie in the record's folder, or below it.
  explicit WrittenFiles(std::filesystem::path record) : record_(std::move(record)) {}
  /// Removes the files that were begun and not committed.
  ~WrittenFiles();
  WrittenFiles(WrittenFiles const&) = delete;
  WrittenFiles& operator=(WrittenFiles const&) = delete;

  /// Reads the record, and tells whether there was one.
  bool load();

  /// The files that the record names, which may since have been changed or removed.
  std::vector<std::filesystem::path> paths() const;
  bool lists(std::filesystem::path const& path) const { return entries_.contains(key(path)); }
  bool owns(std::filesystem::path const& path) const;

  /// Whether a file can be written to this path with no loss to anyone else.
  bool may_write(std::filesystem::path const& path) const { return !obstacle(path); }
  /// Throws an Error that names what is in the way, unless `may_write` holds.
  void require_free(std::filesystem::path const& path,
                    Error::Kind kind = Error::Kind::bad_input) const;

  /// Counts a file, if it exists, as the run's own. This alone writes nothing.
  void adopt(std::filesystem::path const& path, FileOptions const& options = {});
  /// Counts a file as the user's, by whatever path the record knows it. This alone writes
  /// nothing.
  void disown(std::filesystem::path const& path);

  /// Makes an empty file at `part_of(path)` for the caller to fill, and returns that path.
  std::filesystem::path begin(std::filesystem::path const& path, FileOptions const& options = {});
  /// Gives a file that was begun its name, in one step, so that no reader sees a part of it.
  void commit(std::filesystem::path const& path);
  /// Begins, fills and commits a file.
  void write(std::filesystem::path const& path, std::string_view text,
             FileOptions const& options = {});

  /// Removes a file if the run owns it, and otherwise leaves it alone.
  void remove(std::filesystem::path const& path);

 private:
  std::filesystem::path folder() const { return record_.parent_path(); }
  std::string key(std::filesystem::path const& path) const {
    return path.lexically_relative(folder());
  }
  std::optional<std::filesystem::path> obstacle(std::filesystem::path const& path) const;
  void read_entry(std::string const& line);
  void add_entry(std::filesystem::path const& path, Fingerprint const& print);
  void drop_entries(std::string const& name);
  void save(bool durable);
  void compact();

  std::filesystem::path record_;
  /// A file that is being replaced has two fingerprints, the old and the new.
  std::map<std::string, std::vector<Fingerprint>> entries_;
  std::map<std::filesystem::path, FileOptions> begun_;
  std::string unsaved_lines_;
  bool has_unsaved_adoptions_ = false;
  bool can_append_ = false;  ///< Whether the record on the disk is known to end with a whole line.
};

/// Renames a file that a run cannot continue to NAME-SUFFIX.ENDING, or to a longer name if that is
/// taken, and prints a warning.
void set_aside(std::filesystem::path const& path, std::string suffix);

}  // namespace nuphar::detail
