#include <gtest/gtest.h>

#include <optional>

#include "nuphar/exec/runtime.hpp"

namespace {

/// Starts the back end only when tests run, so that listing them needs no GPU.
class Backend : public testing::Environment {
  void SetUp() override { runtime_.emplace(); }
  void TearDown() override { runtime_.reset(); }

  std::optional<nuphar::Runtime> runtime_;
};

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  testing::AddGlobalTestEnvironment(new Backend);
  return RUN_ALL_TESTS();
}
