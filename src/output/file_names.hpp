// The names of a run's files in its output folder.
#pragma once

#include <string>

namespace nuphar::detail {

inline constexpr char const* history_name = "history.csv";
inline constexpr char const* summary_name = "summary.json";
inline constexpr char const* preview_name = "preview.png";

/// The copy of the case takes the second of these names where the first is the user's own file.
inline constexpr char const* case_name = "case.toml";
inline constexpr char const* case_as_run_name = "case-as-run.toml";

inline std::string line_name(std::string const& line) { return "lines/" + line + ".csv"; }

}  // namespace nuphar::detail
