#include "nuphar/run/job_folder.hpp"

#include <cerrno>

#include "nuphar/parallel/communicator.hpp"

namespace nuphar::detail {

JobFolder::JobFolder(RunOptions const& options)
    : requests_(options.walltime),
      folder_(options.out.empty() ? std::string("out/") + program_invocation_short_name
                                  : options.out),
      lock_(folder_) {
  lock_.claim();
  auto const path = folder_ / checkpoint_name;
  if (!root_finds(path)) return;
  if (options.resume) {
    earlier_.emplace(path);
  } else if (options.overwrite) {
    as_root([&] { remove(path); });
  } else {
    refuse_taken(folder_);
  }
}

void JobFolder::add(std::string const& name, NamedSerializer const& serializer) {
  state_.add(name, serializer);
  if (earlier_) serializer(*earlier_, ProgramState::prefix + name);
}

void JobFolder::save() {
  if (earlier_) earlier_->require_read("");
  write_checkpoint(folder_ / checkpoint_name, [&](Archive& archive) { state_.serialize(archive); });
}

bool JobFolder::must_stop() {
  bool const asked = on_any_rank(requests_.any());
  if (asked) save();
  return asked;
}

}  // namespace nuphar::detail
