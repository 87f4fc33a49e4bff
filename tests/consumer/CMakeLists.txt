# A user's project that adds Nuphar by FetchContent. .ci/package builds it.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(nuphar GIT_REPOSITORY "${NUPHAR_URL}" GIT_TAG "${NUPHAR_COMMIT}")
FetchContent_MakeAvailable(nuphar)

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE nuphar::nuphar)
