#include "nuphar/parallel/shipping.hpp"

namespace nuphar::detail {

std::vector<std::int64_t> exchange_counts(std::vector<std::int64_t> outgoing) {
  std::vector<std::int64_t> incoming = outgoing;
  auto const messages = [](std::vector<std::int64_t>& counts) {
    std::vector<Message> all;
    for (int rank = 0; rank < rank_count(); ++rank) {
      if (rank != this_rank())
        all.push_back({rank, std::as_writable_bytes(std::span(counts).subspan(rank, 1))});
    }
    return all;
  };
  post(messages(outgoing), messages(incoming));
  deliver();
  return incoming;
}

}  // namespace nuphar::detail
