# CTest reads this after it has listed the tests of nuphar_tests. support/labels.hpp marks the slow.
foreach(test IN LISTS nuphar_tests_TESTS)
  if(test MATCHES "_Slow$")
    set_tests_properties("${test}" PROPERTIES LABELS slow)
  else()
    set_tests_properties("${test}" PROPERTIES LABELS quick)
  endif()
endforeach()
