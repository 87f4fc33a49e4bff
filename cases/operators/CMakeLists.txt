# Each source file here is one program. Against an installed Nuphar:
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=/path/to/nuphar && cmake --build build
cmake_minimum_required(VERSION 3.21)
project(nuphar_operators LANGUAGES CXX)

if(NOT TARGET nuphar::nuphar)
  find_package(nuphar REQUIRED)
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE nuphar::nuphar)
endforeach()
