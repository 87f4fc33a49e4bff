# libFuzzer targets for the readers of users' files. scripts/fuzz builds them with Clang, and runs them.
cmake_minimum_required(VERSION 3.21)
project(nuphar_fuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(root "${PROJECT_SOURCE_DIR}/../..")
include("${root}/cmake/Dependencies.cmake")

add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined
                    -fno-sanitize-recover=all "-fsanitize-ignorelist=${PROJECT_SOURCE_DIR}/ignored.txt")
add_compile_definitions(NDEBUG _GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=fuzzer,address,undefined)

# The targets need no bundled files.
foreach(folder cases bench data)
  file(CONFIGURE OUTPUT ${folder}.inc CONTENT "")
endforeach()
target_include_directories(nuphar_headers INTERFACE "${root}/include" "${root}/src" "${PROJECT_BINARY_DIR}")

file(GLOB sources CONFIGURE_DEPENDS "${root}/src/case/*.cpp" "${root}/src/shape/*.cpp")
foreach(name core/spelling core/threads core/words expr/controls expr/formula flow/setup io/file
        io/gzip io/headings io/mesh_file io/npy io/number_table io/outline io/table_cells motion/body)
  list(APPEND sources "${root}/src/${name}.cpp")
endforeach()
add_library(readers STATIC ${sources})
find_package(ZLIB REQUIRED)
target_link_libraries(readers PUBLIC nuphar_headers ZLIB::ZLIB)

foreach(name case formula npy obj polygon stl)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE readers)
endforeach()
