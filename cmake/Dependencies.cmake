# The header-only libraries, from NUPHAR_DEPS/include or the system, as the target nuphar_headers.

add_library(nuphar_headers INTERFACE)
target_compile_definitions(nuphar_headers INTERFACE FMT_HEADER_ONLY)

function(nuphar_find_header name header package)
  find_path(NUPHAR_${name}_INCLUDE ${header} HINTS "${NUPHAR_DEPS}/include")
  if(NOT NUPHAR_${name}_INCLUDE)
    message(FATAL_ERROR "Cannot find ${header}. Install ${name} (Debian and Ubuntu: ${package}), "
                        "or copy its headers to ${NUPHAR_DEPS}/include.")
  endif()
  target_include_directories(nuphar_headers SYSTEM INTERFACE "${NUPHAR_${name}_INCLUDE}")
endfunction()

nuphar_find_header(tomlplusplus toml++/toml.h libtomlplusplus-dev)
nuphar_find_header(CLI11 CLI/CLI.hpp libcli11-dev)
nuphar_find_header(fmt fmt/format.h libfmt-dev)
nuphar_find_header(nlohmann_json nlohmann/json.hpp nlohmann-json3-dev)
