#include "nuphar/io/png.hpp"

#include <png.h>

#include "nuphar/io/file.hpp"

namespace nuphar::detail {

void write_png(std::filesystem::path const& path, int width, std::vector<Rgb> const& pixels) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width;
  image.height = pixels.size() / width;
  image.format = PNG_FORMAT_RGB;
  image.flags = PNG_IMAGE_FLAG_FAST;
  png_alloc_size_t size = 2 * pixels.size() * sizeof(Rgb) + 1024;
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels.data(), 0, nullptr) == 0)
    throw unwritable(path, image.message);
  write_text(path, {bytes.data(), size});
}

}  // namespace nuphar::detail
