# Installs the program, the library and its CMake package. A Kokkos that was built here goes along,
# so the result can be moved as a whole.

include(CMakePackageConfigHelpers)

install(TARGETS nuphar nuphar_stencils EXPORT nuphar ARCHIVE DESTINATION lib)
install(TARGETS nuphar_program RUNTIME DESTINATION bin)
install(DIRECTORY include/nuphar "${generated}/nuphar" DESTINATION include)
install(DIRECTORY cases docs DESTINATION share/nuphar)
install(FILES LICENSE README.md DESTINATION share/nuphar)

if(EXISTS "${kokkos_prefix}")
  install(DIRECTORY "${kokkos_prefix}" DESTINATION lib/nuphar USE_SOURCE_PERMISSIONS)
  set(kokkos_location "\${CMAKE_CURRENT_LIST_DIR}/../../nuphar/kokkos")
else()
  set(kokkos_location "${Kokkos_DIR}")
endif()
configure_file(cmake/nuphar-config.cmake.in "${generated}/nuphar-config.cmake" @ONLY)
write_basic_package_version_file("${generated}/nuphar-config-version.cmake"
                                 COMPATIBILITY AnyNewerVersion)
install(EXPORT nuphar NAMESPACE nuphar:: FILE nuphar-targets.cmake DESTINATION lib/cmake/nuphar)
install(FILES "${generated}/nuphar-config.cmake" "${generated}/nuphar-config-version.cmake"
        DESTINATION lib/cmake/nuphar)
