#pragma once

#include <mixula/ranks.hpp>

#include <cstdint>
#include <functional>

namespace mixula::ranks {

/// What the ranks do together. With one rank, or none, nothing is sent, so callers are written once.
///
/// Every rank makes the same calls in the same order. Each starts with a roll call, which a rank that has failed inside
/// together() answers with its error. So all ranks throw that error, and none is left waiting.
class Group {
 public:
  explicit Group(Ranks* ranks = nullptr) : ranks_(ranks != nullptr && ranks->size() > 1 ? ranks : nullptr) {}

  [[nodiscard]] bool is_alone() const { return ranks_ == nullptr; }
  [[nodiscard]] int rank() const { return is_alone() ? 0 : ranks_->rank(); }
  [[nodiscard]] int size() const { return is_alone() ? 1 : ranks_->size(); }
  [[nodiscard]] bool is_first() const { return rank() == 0; }

  /// If `work` throws on any rank, this throws on all: an InputError if that was one.
  void together(const std::function<void()>& work) const;

  [[nodiscard]] std::vector<std::string> gather(std::string own) const;
  [[nodiscard]] std::vector<std::string> exchange(const std::vector<std::string>& for_each) const;
  /// Each rank's values, one after another.
  [[nodiscard]] std::vector<double> joined(std::span<const double> own) const;
  void add_up(std::span<double> values) const;
  [[nodiscard]] double sum(double own) const;
  [[nodiscard]] double largest(double own) const;
  [[nodiscard]] double least(double own) const { return -largest(-own); }
  [[nodiscard]] bool any(bool own) const { return sum(own ? 1 : 0) > 0; }
  /// What `make` gives on rank 0, which alone calls it.
  [[nodiscard]] std::string from_first(const std::function<std::string()>& make) const;
  /// Throws InputError unless all ranks give the same text.
  void require_same(std::string_view what, const std::string& own) const;
  /// The ranks on this one's host, in order.
  [[nodiscard]] std::vector<int> neighbours() const;

  /// Fills a few megabytes from one of a rank's arrays.
  using Read = std::function<void(std::size_t array, std::int64_t offset, std::span<char> piece)>;
  using Readers = std::vector<Read>;

  /// Rank 0 alone runs `work`, in which it can read from each rank. What the work throws, only rank 0 throws.
  void collect(const Read& own, const std::function<void(const Readers&)>& work) const;

  using Ask = std::function<std::string(const std::string& request)>;

  /// While the ranks work, a thread of rank 0 answers what the others ask, from one thread of theirs at a time. No
  /// request is empty. If an answer throws, it and all later ones are empty, and the error is passed on at the end.
  void with_desk(const Ask& answer, const std::function<void(const Ask&)>& work) const;

 private:
  enum class Call : char;

  std::vector<std::string> roll_call(Call call, std::string own) const;
  [[nodiscard]] Ranks::Message await_message() const;
  void serve(const Ask& answer) const;

  Ranks* ranks_;
};

}  // namespace mixula::ranks
