#include "nuphar/io/gzip.hpp"

#include <zlib.h>

#include <memory>

#include "nuphar/core/words.hpp"

namespace nuphar::detail {

std::string read_gzip(std::filesystem::path const& path) {
  constexpr std::size_t most_bytes = std::size_t{1} << 30;
  constexpr unsigned block_bytes = 1U << 20;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> const file(gzopen(path.c_str(), "rb"), gzclose);
  std::string bytes;
  std::string block(block_bytes, '\0');
  for (int count = 0; (count = gzread(file.get(), block.data(), block_bytes)) > 0;) {
    if (bytes.size() + count > most_bytes) {
      refuse_file(path.string(), 0,
                  "it holds over 1 GiB, the limit for a compressed file. Unpack it with gunzip.");
    }
    bytes.append(block, 0, count);
  }
  int status = Z_ERRNO;
  gzerror(file.get(), &status);
  if (status != Z_OK) {
    refuse_file(path.string(), 0,
                "it cannot be decompressed, since it is truncated or damaged. Copy it again.");
  }
  return bytes;
}

}  // namespace nuphar::detail
