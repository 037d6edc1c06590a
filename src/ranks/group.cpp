#include "ranks/group.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <mixula/error.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <exception>
#include <future>
#include <new>
#include <utility>

#include "ranks/patience.hpp"

namespace mixula::ranks {

enum class Group::Call : char { gather, exchange, add_up, collect, end, refusal, failure };

namespace {

/// Marks an error that every rank is throwing.
struct KnownToAll {};

template <class Error>
struct Shared : Error, KnownToAll {
  using Error::Error;
};

/// Runs `work`, and keeps what it throws for when the other ranks no longer wait on this one.
std::exception_ptr failure_of(const std::function<void()>& work) {
  try {
    work();
  } catch (...) {
    return std::current_exception();
  }
  return nullptr;
}

}  // namespace

std::vector<std::string> Group::roll_call(Call call, std::string own) const {
  if (is_alone()) return {std::move(own)};
  own.push_back(char(call));
  std::vector<std::string> all = ranks_->gather(own);
  const auto call_of = [](const std::string& answer) { return Call(answer.back()); };
  const auto failed =
      std::ranges::find_if(all, [&](const std::string& each) { return call_of(each) >= Call::refusal; });
  if (failed != all.end()) {
    const std::string text = failed->substr(0, failed->size() - 1);
    const std::string message = failed == all.begin() ? text : fmt::format("rank {}: {}", failed - all.begin(), text);
    if (call_of(*failed) == Call::refusal) throw Shared<InputError>(message);
    throw Shared<std::runtime_error>(message);
  }
  for (std::string& answer : all) {
    if (call_of(answer) != call) throw Shared<std::runtime_error>("the ranks are out of step; do all run one program?");
    answer.pop_back();
  }
  return all;
}

void Group::together(const std::function<void()>& work) const {
  if (is_alone()) return work();
  std::pair<Call, std::string> outcome{Call::end, ""};
  try {
    work();
  } catch (const KnownToAll&) {
    throw;
  } catch (const InputError& error) {
    outcome = {Call::refusal, error.what()};
  } catch (const std::bad_alloc&) {
    outcome = {Call::failure, "out of memory; use fewer chains, fewer metrics or more hosts"};
  } catch (const std::exception& error) {
    outcome = {Call::failure, error.what()};
  }
  roll_call(outcome.first, outcome.second);
}

std::vector<std::string> Group::gather(std::string own) const { return roll_call(Call::gather, std::move(own)); }

std::vector<std::string> Group::exchange(const std::vector<std::string>& for_each) const {
  if (is_alone()) return for_each;
  roll_call(Call::exchange, "");
  return ranks_->exchange(for_each);
}

std::vector<double> Group::joined(std::span<const double> own) const {
  if (is_alone()) return {own.begin(), own.end()};
  std::vector<double> all;
  for (const std::string& part : gather({reinterpret_cast<const char*>(own.data()), own.size_bytes()})) {
    const std::size_t before = all.size();
    all.resize(before + part.size() / sizeof(double));
    if (!part.empty()) std::memcpy(&all[before], part.data(), part.size());
  }
  return all;
}

void Group::add_up(std::span<double> values) const {
  if (is_alone()) return;
  const std::vector<std::string> counts = roll_call(Call::add_up, std::to_string(values.size()));
  if (std::ranges::count(counts, counts.front()) != size()) {
    throw Shared<std::runtime_error>("the ranks have sums of different lengths; do all read the same files?");
  }
  ranks_->add_up(values);
}

double Group::sum(double own) const {
  const std::vector<double> all = joined({&own, 1});
  return std::ranges::fold_left(all, 0.0, std::plus());
}

double Group::largest(double own) const { return std::ranges::max(joined({&own, 1})); }

std::string Group::from_first(const std::function<std::string()>& make) const {
  return std::move(gather(is_first() ? make() : "").front());
}

void Group::require_same(std::string_view what, const std::string& own) const {
  const std::vector<std::string> all = gather(own);
  const auto other = std::ranges::find_if(all, [&](const std::string& each) { return each != all.front(); });
  if (other == all.end()) return;
  throw InputError(fmt::format(
      "the ranks differ in {}: rank 0 has {}, and rank {} has {}; give all the same command, files and kind of device, "
      "or set MIXULA_MPI=0 to let each work by itself",
      what, all.front(), other - all.begin(), *other));
}

std::vector<int> Group::neighbours() const {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  const std::vector<std::string> hosts = gather(name.data());
  std::vector<int> found;
  for (int other = 0; other < size(); ++other) {
    if (hosts[other] == hosts[rank()]) found.push_back(other);
  }
  return found;
}

Ranks::Message Group::await_message() const {
  std::optional<Ranks::Message> message;
  wait_until([&] { return (message = ranks_->receive()).has_value(); });
  return std::move(message).value();
}

// For each piece, a roll call brings the order, and another tells that it could be read.
void Group::collect(const Read& own, const std::function<void(const Readers&)>& work) const {
  struct Order {
    std::int64_t owner;
    std::size_t array;
    std::int64_t offset;
    std::size_t bytes;
  };
  if (!is_first()) {
    std::string piece;
    for (std::string text; !(text = roll_call(Call::collect, "").front()).empty();) {
      Order order{};
      text.copy(reinterpret_cast<char*>(&order), sizeof order);
      const bool is_own = order.owner == rank();
      piece.resize(is_own ? order.bytes : 0);
      if (is_own) own(order.array, order.offset, piece);
      roll_call(Call::collect, "");
      if (is_own) ranks_->send(0, piece);
    }
    return;
  }
  Readers readers{own};
  for (int owner = 1; owner < size(); ++owner) {
    readers.emplace_back([this, owner](std::size_t array, std::int64_t offset, std::span<char> piece) {
      const Order order{owner, array, offset, piece.size()};
      roll_call(Call::collect, {reinterpret_cast<const char*>(&order), sizeof order});
      roll_call(Call::collect, "");
      await_message().bytes.copy(piece.data(), piece.size());
    });
  }
  try {
    work(readers);
  } catch (const KnownToAll&) {
    throw;
  } catch (...) {
    roll_call(Call::collect, "");
    throw;
  }
  roll_call(Call::collect, "");
}

void Group::serve(const Ask& answer) const {
  std::exception_ptr failure;
  for (int working = size() - 1; working > 0;) {
    const Ranks::Message request = await_message();
    if (request.bytes.empty()) {
      --working;
      continue;
    }
    std::string reply;
    if (!failure) failure = failure_of([&] { reply = answer(request.bytes); });
    ranks_->send(request.from, reply);
  }
  if (failure) std::rethrow_exception(failure);
}

void Group::with_desk(const Ask& answer, const std::function<void(const Ask&)>& work) const {
  if (is_alone()) return work(answer);
  roll_call(Call::gather, "");
  if (is_first()) {
    // Its destructor waits for the other ranks, also if the work throws.
    std::future<void> desk = std::async(std::launch::async, [&] { serve(answer); });
    work(answer);
    return desk.get();
  }
  const std::exception_ptr failure = failure_of([&] {
    work([&](const std::string& request) {
      ranks_->send(0, request);
      return await_message().bytes;
    });
  });
  ranks_->send(0, "");
  if (failure) std::rethrow_exception(failure);
}

}  // namespace mixula::ranks
