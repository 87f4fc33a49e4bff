# A user's project that adds Nuphar by FetchContent. .ci/sanitize builds it.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(nuphar GIT_REPOSITORY "${NUPHAR_URL}" GIT_TAG "${NUPHAR_COMMIT}")
FetchContent_MakeAvailable(nuphar)
# Kernels that are not optimised at all are too slow even for tests.
target_compile_options(nuphar_stencils INTERFACE $<$<CONFIG:Debug>:-O1>)

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE nuphar::nuphar)
