#include "program.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "nuphar/core/spelling.hpp"
#include "nuphar/io/file.hpp"

namespace nuphar::detail {

Cli::Cli() {
  std::string name = std::filesystem::temp_directory_path() / "nuphar-XXXXXX";
  folder_ = mkdtemp(name.data());
}

Cli::~Cli() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

Outcome Cli::launch(std::string const& name, std::string const& arguments,
                    std::string const& wrapper) const {
  auto const program = std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
  std::string const command =
      fmt::format(fmt::runtime(wrapper), for_shell(program) + ' ' + arguments);
  int const status =
      std::system(fmt::format("cd {} && ({}) >.out 2>.err", for_shell(folder_), command).c_str());
  return {WEXITSTATUS(status), read(".out"), read(".err")};
}

void Cli::write(std::string const& name, std::string const& text) const {
  make_folder_for(folder_ / name);
  write_text(folder_ / name, text);
}

std::string Cli::read(std::string const& name) const {
  std::ostringstream text;
  text << std::ifstream(folder_ / name).rdbuf();
  return text.str();
}

Table Cli::read_csv(std::string const& name) const {
  std::istringstream lines(read(name));
  std::vector<std::string> names;
  Table table;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream fields(line);
    bool const header = names.empty();
    std::size_t n = 0;
    for (std::string field; std::getline(fields, field, ','); ++n) {
      if (header) names.push_back(field);
      if (!header) table[names.at(n)].push_back(std::stod(field));
    }
  }
  return table;
}

testing::AssertionResult contains(std::string const& text, std::string const& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "'" << part << "' is not in: " << text;
}

std::string replaced(std::string text, std::string const& part, std::string const& with) {
  return text.replace(text.find(part), part.size(), with);
}

}  // namespace nuphar::detail
