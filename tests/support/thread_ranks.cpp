#include "support/thread_ranks.hpp"

#include <mixula/error.hpp>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace mixula::test {
namespace {

struct Post {
  explicit Post(int size) : letters(size), mail(size) {}

  std::mutex mutex;
  std::condition_variable changed;
  std::vector<std::string> letters;
  std::vector<std::string> delivered;
  std::size_t arrived = 0;
  int round = 0;
  std::vector<std::deque<Ranks::Message>> mail;
};

class ThreadRanks final : public Ranks {
 public:
  ThreadRanks(Post& post, int rank) : post_(&post), rank_(rank) {}

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return int(post_->mail.size()); }

  std::vector<std::string> gather(std::string_view own) override {
    std::unique_lock lock(post_->mutex);
    const int round = post_->round;
    post_->letters[rank_] = own;
    if (++post_->arrived == post_->letters.size()) {
      post_->delivered = post_->letters;
      post_->arrived = 0;
      ++post_->round;
      post_->changed.notify_all();
    }
    if (!post_->changed.wait_for(lock, std::chrono::minutes(2), [&] { return post_->round != round; })) {
      throw std::logic_error("a rank was left waiting");
    }
    return post_->delivered;
  }

  std::vector<std::string> exchange(const std::vector<std::string>& for_each) override {
    std::vector<std::string> own;
    for (int to = 0; to < size(); ++to) {
      const std::vector<std::string> all = gather(for_each[to]);
      if (to == rank_) own = all;
    }
    return own;
  }

  void add_up(std::span<double> values) override {
    const std::vector<std::string> all = gather({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
    std::ranges::fill(values, 0);
    std::vector<double> part(values.size());
    for (const std::string& bytes : all) {
      bytes.copy(reinterpret_cast<char*>(part.data()), values.size_bytes());
      for (std::size_t i = 0; i < part.size(); ++i) values[i] += part[i];
    }
  }

  void send(int to, std::string_view bytes) override {
    const std::scoped_lock lock(post_->mutex);
    post_->mail[to].push_back({rank_, std::string(bytes)});
  }

  std::optional<Message> receive() override {
    const std::scoped_lock lock(post_->mutex);
    std::deque<Message>& mail = post_->mail[rank_];
    if (mail.empty()) return std::nullopt;
    Message message = std::move(mail.front());
    mail.pop_front();
    return message;
  }

 private:
  Post* post_;
  int rank_;
};

}  // namespace

std::vector<std::string> on_ranks(int count, const std::function<void(Ranks&)>& work) {
  Post post(count);
  std::vector<std::string> errors(count);
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (int rank = 0; rank < count; ++rank) {
    threads.emplace_back([&, rank] {
      try {
        ThreadRanks ranks(post, rank);
        work(ranks);
      } catch (const InputError& error) {
        errors[rank] = std::string("refused: ") + error.what();
      } catch (const std::exception& error) {
        errors[rank] = std::string("failed: ") + error.what();
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  return errors;
}

}  // namespace mixula::test
