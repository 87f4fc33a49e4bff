// A test has the CTest label "quick" unless it is defined with one of these macros, which label it
// "slow". A test is slow if it takes more than a few seconds under the sanitizers.
#pragma once

#include <gtest/gtest.h>

#define SLOW_TEST(suite, name) TEST(suite, name##_Slow)
#define SLOW_TEST_F(fixture, name) TEST_F(fixture, name##_Slow)
