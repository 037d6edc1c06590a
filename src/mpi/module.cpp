// MPI's default handler ends the job on any error, so no call's status is looked at.
#include "mpi/module.hpp"

#include <mpi.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <stdexcept>

#include "ranks/patience.hpp"

namespace mixula {
namespace {

/// MPI counts in ints.
constexpr std::size_t most_at_once = std::size_t{1} << 27;

template <class T, class Work>
void in_pieces(std::span<T> all, const Work& work) {
  for (std::size_t first = 0; first < all.size(); first += most_at_once) {
    work(&all[first], int(std::min(most_at_once, all.size() - first)));
  }
}

class MpiRanks final : public Ranks {
 public:
  MpiRanks() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    if (provided < MPI_THREAD_SERIALIZED) throw std::runtime_error("this MPI lacks MPI_THREAD_SERIALIZED");
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }
  MpiRanks(const MpiRanks&) = delete;
  MpiRanks& operator=(const MpiRanks&) = delete;
  ~MpiRanks() override { MPI_Finalize(); }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }

  std::vector<std::string> gather(std::string_view own) override {
    const std::vector<std::uint64_t> lengths = gather_lengths(own.size());
    const std::uint64_t total = std::ranges::fold_left(lengths, std::uint64_t{0}, std::plus());
    if (total > most_at_once) return exchange(std::vector(size_, std::string(own)));
    const std::vector<int> counts(lengths.begin(), lengths.end());
    std::vector<int> offsets(size_);
    std::exclusive_scan(counts.begin(), counts.end(), offsets.begin(), 0);
    std::string joined(total, '\0');
    MPI_Allgatherv(own.data(), counts[rank_], MPI_BYTE, joined.data(), counts.data(), offsets.data(), MPI_BYTE,
                   MPI_COMM_WORLD);
    std::vector<std::string> all(size_);
    for (int from = 0; from < size_; ++from) all[from] = joined.substr(offsets[from], counts[from]);
    return all;
  }

  std::vector<std::string> exchange(const std::vector<std::string>& for_each) override {
    constexpr int tag = 1;
    std::vector<std::uint64_t> lengths(size_);
    std::ranges::transform(for_each, lengths.begin(), &std::string::size);
    MPI_Alltoall(MPI_IN_PLACE, 1, MPI_UINT64_T, lengths.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD);
    std::vector<std::string> all(size_);
    std::vector<MPI_Request> requests;
    for (int other = 0; other < size_; ++other) {
      all[other].resize(lengths[other]);
      in_pieces(std::span(all[other]), [&](char* at, int count) {
        MPI_Irecv(at, count, MPI_BYTE, other, tag, MPI_COMM_WORLD, &requests.emplace_back());
      });
      in_pieces(std::span(for_each[other]), [&](const char* at, int count) {
        MPI_Isend(at, count, MPI_BYTE, other, tag, MPI_COMM_WORLD, &requests.emplace_back());
      });
    }
    MPI_Waitall(int(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    return all;
  }

  // MPI_Allreduce need not give every rank the same rounding.
  void add_up(std::span<double> values) override {
    in_pieces(values, [&](double* at, int count) {
      MPI_Reduce(rank_ == 0 ? MPI_IN_PLACE : at, rank_ == 0 ? at : nullptr, count, MPI_DOUBLE, MPI_SUM, 0,
                 MPI_COMM_WORLD);
      MPI_Bcast(at, count, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    });
  }

  void send(int to, std::string_view bytes) override {
    if (bytes.size() > INT32_MAX) throw std::length_error("a result of over 2 GB cannot be sent to another rank");
    MPI_Send(bytes.data(), int(bytes.size()), MPI_BYTE, to, 0, MPI_COMM_WORLD);
  }

  std::optional<Message> receive() override {
    int has_come = 0;
    MPI_Status status{};
    // A probe may only fetch a message, for the next one to find.
    for (int probe = 0; probe < 2 && has_come == 0; ++probe)
      MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &has_come, &status);
    if (has_come == 0) return std::nullopt;
    int count = 0;
    MPI_Get_count(&status, MPI_BYTE, &count);
    Message message{status.MPI_SOURCE, std::string(count, '\0')};
    MPI_Recv(message.bytes.data(), count, MPI_BYTE, message.from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return message;
  }

 private:
  /// This is where a rank waits for slower ones, and MPI's own waiting would keep a core busy.
  [[nodiscard]] std::vector<std::uint64_t> gather_lengths(std::uint64_t own) const {
    std::vector<std::uint64_t> lengths(size_);
    MPI_Request request{};
    MPI_Iallgather(&own, 1, MPI_UINT64_T, lengths.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD, &request);
    ranks::wait_until([&] {
      int is_done = 0;
      MPI_Request_get_status(request, &is_done, MPI_STATUS_IGNORE);
      return is_done != 0;
    });
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return lengths;
  }

  int rank_ = 0;
  int size_ = 1;
};

}  // namespace
}  // namespace mixula

mixula::Ranks* mixula_start_mpi() { return new mixula::MpiRanks(); }
