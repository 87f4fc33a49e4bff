#include "nuphar/run/job_folder.hpp"

#include <cerrno>

#include "io/written_files.hpp"
#include "nuphar/parallel/communicator.hpp"

namespace nuphar::detail {

JobFolder::JobFolder(RunOptions const& options)
    : requests_(options.walltime),
      folder_(options.out.empty() ? std::string("out/") + program_invocation_short_name
                                  : options.out),
      lock_(folder_),
      files_(std::make_unique<WrittenFiles>(folder_ / record_name)) {
  auto const path = folder_ / checkpoint_name;
  if (options.resume && root_finds(path)) earlier_.emplace(path);
  as_root([&] {
    // Release 1 kept no record, but left a lock file. The checkpoint of a Job holds no case.
    bool const is_unrecorded = !files_->load() && is_taken(folder_ / lock_name);
    if (earlier_ || (is_unrecorded && case_in_checkpoint(path) == ""))
      adopt_checkpoint(*files_, path);
    if (is_unrecorded) files_->adopt(part_of(path));
    files_->require_free(path);
    if (!options.resume && !options.overwrite && is_taken(path)) refuse_earlier_results(folder_);
  });
  lock_.claim();
  if (!earlier_) as_root([&] { files_->remove(path); });
}

JobFolder::~JobFolder() = default;

void JobFolder::add(std::string const& name, NamedSerializer const& serializer) {
  state_.add(name, serializer);
  if (earlier_) serializer(*earlier_, ProgramState::prefix + name);
}

void JobFolder::save() {
  if (earlier_) earlier_->require_read("");
  write_checkpoint(*files_, folder_ / checkpoint_name,
                   [&](Archive& archive) { state_.serialize(archive); });
}

bool JobFolder::must_stop() {
  bool const asked = on_any_rank(requests_.any());
  if (asked) save();
  return asked;
}

}  // namespace nuphar::detail
