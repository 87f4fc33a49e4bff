# Each test builds misuse.cpp with one mistake in it, and passes on the right error. None needs a GPU.

add_library(misuse_none OBJECT misuse.cpp)
target_link_libraries(misuse_none PRIVATE nuphar::nuphar)

function(nuphar_misuse mistake message)
  add_library(misuse_${mistake} OBJECT EXCLUDE_FROM_ALL misuse.cpp)
  target_link_libraries(misuse_${mistake} PRIVATE nuphar_stencils)
  target_compile_definitions(misuse_${mistake} PRIVATE ${mistake})
  # A user's project has no -Werror, and must get an error all the same.
  set_target_properties(misuse_${mistake} PROPERTIES COMPILE_OPTIONS "" EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME Misuse.${mistake}
           COMMAND ${CMAKE_COMMAND} --build "${CMAKE_BINARY_DIR}" --target misuse_${mistake})
  set_tests_properties(Misuse.${mistake} PROPERTIES RESOURCE_LOCK build LABELS slow
                       PASS_REGULAR_EXPRESSION "error[ :][^\n]*${message}")
endfunction()

nuphar_misuse(FLAT_INDEX "another dimension than the field")
nuphar_misuse(LARGE_CAPTURE "nuphar::Table")
nuphar_misuse(TWO_INTS "In place of \\(i, j\\)")
nuphar_misuse(FACES_AS_FORMULA "as a FaceField does")
nuphar_misuse(FACES_IN_SNAPSHOT "as a FaceField does")
nuphar_misuse(NUMBER_FOR_FACES "must give a Vec of D")
nuphar_misuse(EDGES_AS_FACES "wrong kind of place")
nuphar_misuse(CENTRES_AS_CORNERS "wrong kind of place")
if(NUPHAR_CUDA)
  foreach(mistake HOST_HELPER HOST_HELPER_IN_SUM HOST_FUNCTOR STD_MAX VECTOR_MADE VECTOR_CAPTURED
          FIELD_MADE)
    nuphar_misuse(${mistake} "__host__ function")
  endforeach()
  nuphar_misuse(MEMBER "'this'")
endif()
