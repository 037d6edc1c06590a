#include "input/activity.hpp"

#include <utility>

namespace mixula {
namespace {

thread_local ActivityListener::Listen current_listener;

}  // namespace

ActivityListener::ActivityListener(Listen listen) : outer_(std::exchange(current_listener, std::move(listen))) {}

ActivityListener::~ActivityListener() { current_listener = std::move(outer_); }

void announce_activity(std::string_view activity) {
  if (current_listener) current_listener(activity);
}

}  // namespace mixula
