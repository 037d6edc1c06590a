// Long work that comes before the first step says what it is, to whoever listens on its thread.
#pragma once

#include <functional>
#include <string_view>

namespace mixula {

/// Listens for as long as it lasts. It may throw, to end the work.
class ActivityListener {
 public:
  using Listen = std::function<void(std::string_view activity)>;

  explicit ActivityListener(Listen listen);
  ActivityListener(const ActivityListener&) = delete;
  ActivityListener& operator=(const ActivityListener&) = delete;
  ~ActivityListener();

 private:
  Listen outer_;
};

/// As "compiling the potential". Work calls it again and again, at the points where it could be ended.
void announce_activity(std::string_view activity);

}  // namespace mixula
