#pragma once

#include <mixula/spec.hpp>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace mixula {

/// The processes, or threads, that share a run or a sweep. The program implements it with MPI; the library needs none.
/// Calls come from one thread at a time, though not always the same one.
class Ranks {
 public:
  struct Message {
    int from = 0;
    std::string bytes{};
  };

  virtual ~Ranks() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;

  /// Every rank calls it, and gets the bytes of each, in order.
  [[nodiscard]] virtual std::vector<std::string> gather(std::string_view own) = 0;
  /// Every rank calls it with bytes for each, and gets those that each had for it.
  [[nodiscard]] virtual std::vector<std::string> exchange(const std::vector<std::string>& for_each) = 0;
  /// Every rank calls it with as many values, and gets the same sums, bit for bit.
  virtual void add_up(std::span<double> values) = 0;

  /// May wait until the message is received.
  virtual void send(int to, std::string_view bytes) = 0;
  /// A message for this rank, if one has come. Does not wait for one.
  [[nodiscard]] virtual std::optional<Message> receive() = 0;
};

/// Every rank calls it. It gives the calling thread this rank's share of its host's cores as its default `threads`,
/// unless OMP_NUM_THREADS is set. It also chooses a GPU, by the rank's number on its host. That becomes current at once
/// if the back end is cuda, and otherwise when a run first takes it.
void take_share_of_host(Ranks& ranks, Backend backend);

}  // namespace mixula
