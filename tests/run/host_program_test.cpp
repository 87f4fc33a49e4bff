// Nuphar inside another program, which has HDF5 files, signal handlers and threads of its own.
#include <hdf5.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <future>

#include "io/hdf5.hpp"
#include "nuphar/run/job_folder.hpp"
#include "support/program.hpp"

namespace nuphar::detail {
namespace {

class HostProgram : public Cli {};

/// Writes a file of Nuphar's, and returns the number that it reads back from it.
std::int64_t round_trip(std::string const& path, std::int64_t number) {
  Hdf5File file(path, Hdf5File::Mode::create);
  file.set_attribute("/", "number", std::vector{number});
  file.close();
  return Hdf5File(path, Hdf5File::Mode::read).integer_attribute("/", "number");
}

/// Fails to write a file of Nuphar's, and then exits with a file and a group of its own still open.
[[noreturn]] void exit_with_an_open_group(char const* path) {
  try {
    round_trip("/dev/full", 1);
  } catch (Error const& error) {
    hid_t const file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    H5Gcreate2(file, "mine", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    std::exit(static_cast<int>(error.kind()));
  }
  std::exit(0);
}

TEST_F(HostProgram, Hdf5StillClosesItsFilesAtExitAfterAFullDisk) {
  // The child runs this test again from its start, and inherits the path.
  testing::FLAGS_gtest_death_test_style = "threadsafe";
  setenv("HOST_PROGRAM_FILE", path("own.h5").c_str(), 0);
  if (std::getenv("HOST_PROGRAM_FILE") != path("own.h5")) std::filesystem::remove(path(""));
  EXPECT_EXIT(exit_with_an_open_group(std::getenv("HOST_PROGRAM_FILE")), testing::ExitedWithCode(4),
              "");
  unsetenv("HOST_PROGRAM_FILE");
  hid_t const file = H5Fopen(path("own.h5").c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  EXPECT_GT(H5Lexists(file, "mine", H5P_DEFAULT), 0);
  H5Fclose(file);
}

TEST_F(HostProgram, KeepsItsPrinterOfHdf5Errors) {
  H5E_auto2_t usual = nullptr;
  void* usual_data = nullptr;
  H5Eget_auto2(H5E_DEFAULT, &usual, &usual_data);
  int errors = 0;
  H5Eset_auto2(
      H5E_DEFAULT, [](hid_t, void* count) { return ++*static_cast<int*>(count); }, &errors);
  write("bad.h5", "This is not HDF5.");
  EXPECT_THROW(Hdf5File(path("bad.h5"), Hdf5File::Mode::read), Error);
  EXPECT_EQ(errors, 0);
  H5Fopen(path("bad.h5").c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  EXPECT_EQ(errors, 1);
  H5Eset_auto2(H5E_DEFAULT, usual, usual_data);
}

TEST_F(HostProgram, ThreadsWriteHdf5FilesAtOnce) {
  std::array<std::future<void>, 4> threads;
  for (std::size_t k = 0; k < threads.size(); ++k) {
    threads[k] = std::async(std::launch::async, [&, k] {
      for (int n = 0; n < 50; ++n) EXPECT_EQ(round_trip(path(std::to_string(k)), n), n);
    });
  }
  for (auto& thread : threads) thread.get();
}

volatile std::sig_atomic_t own_signals = 0;

TEST_F(HostProgram, GetsItsSignalHandlerBackWhenTheLastRunEnds) {
  auto const before = std::signal(SIGUSR1, [](int) { own_signals = own_signals + 1; });
  std::optional<StopRequests> first(infinity);
  std::optional<StopRequests> second(infinity);
  first.reset();
  std::raise(SIGUSR1);
  EXPECT_TRUE(StopRequests(infinity).any());
  EXPECT_TRUE(second->any());
  second.reset();
  EXPECT_EQ(own_signals, 0);
  std::raise(SIGUSR1);
  EXPECT_EQ(own_signals, 1);
  EXPECT_FALSE(StopRequests(infinity).any());
  std::signal(SIGUSR1, before);
}

TEST_F(HostProgram, TwoJobsInOneProcessCannotShareAFolder) {
  RunOptions const options{.out = path("out"), .resume = true};
  std::optional<JobFolder> first(options);
  EXPECT_THROW(JobFolder{options}, Error);
  first.reset();
  EXPECT_NO_THROW(JobFolder{options});
}

}  // namespace
}  // namespace nuphar::detail
