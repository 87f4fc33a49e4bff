// The operations of a Communicator, which only the sources in this folder see.
#pragma once

#include "nuphar/parallel/communicator.hpp"

namespace nuphar::detail {

class Communicator {
 public:
  /// This class stands for one process alone. A class in mpi.cpp overrides it for several.
  Communicator() = default;
  virtual ~Communicator() = default;
  Communicator(Communicator const&) = delete;
  Communicator& operator=(Communicator const&) = delete;

  virtual std::shared_ptr<Communicator> duplicate() { return std::make_shared<Communicator>(); }
  virtual int leave(int status, char const* message);
  virtual void join(std::span<double> /*values*/, std::size_t /*sums*/) {}
  virtual void add(std::span<std::uint64_t> /*values*/) {}
  virtual void merge(std::span<std::byte> /*bytes*/) {}
  virtual void post(std::vector<Message> const& /*outgoing*/,
                    std::vector<Message> const& /*incoming*/) {}
  virtual void deliver() {}

  int rank = 0;
  int count = 1;
  LocalRanks local;
  MessageCounts sent;
};

}  // namespace nuphar::detail
