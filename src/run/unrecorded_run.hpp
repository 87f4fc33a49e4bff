#pragma once

#include "io/written_files.hpp"

namespace nuphar::detail {

/// Works out which files in a folder with no record were written by a run, and adopts them. Release
/// 1 kept no record, and a folder that was copied without its hidden files has lost it. A file that
/// is in doubt stays the user's. Only the root calls this.
void adopt_unrecorded_run(std::filesystem::path const& folder, WrittenFiles& files);

}  // namespace nuphar::detail
