#include "net/pacing.hpp"

namespace smoke::net {
namespace {

constexpr size_t recoveries_that_show_a_limit = 2;
constexpr double slowdown = 1.25;
constexpr Millis longest_gap = 2s;
constexpr Millis longest_closure = 65s;  // limits are often by the minute
constexpr Millis first_pause = 500ms;

constexpr int most_retries_unlimited = 2;
constexpr int most_tries_limited = 7;

}  // namespace

void Pace::add_caller(Time now) {
  if (callers_++ == 0) first_request_ = now;
}

Pace::Time Pace::take_turn(Time now) {
  if (next_turn_ > now) return next_turn_;
  // A sleeper wakes late, and the next may make up for that.
  next_turn_ = std::max(next_turn_, now - 2ms) + std::chrono::duration_cast<Time::duration>(gap_);
  return now;
}

void Pace::accepted() {
  ++accepted_;
  gap_ *= easing_;
}

void Pace::refused(int status, Millis retry_after, Time now) {
  ++refusals_;
  if (limits_with(status) && ++refusals_in_round_ > 1 && retry_after <= longest_closure)
    next_turn_ = std::max(next_turn_, now + retry_after);
}

void Pace::recovered(int status, Round refused_in, Time now) {
  if (!can_be_crowded() || ++recoveries_ < recoveries_that_show_a_limit || refused_in != round_) return;
  const auto samples = static_cast<double>(std::max<size_t>(accepted_, 1));
  gap_ = std::min<Gap>(is_limited() ? gap_ * slowdown : Gap(now - first_request_) / samples, longest_gap);
  easing_ = 1 - std::min(0.1, 2 / (samples * samples));  // a rate that stands on few requests is soon revised
  limit_status_ = status;
  refusals_in_round_ = 0;
  ++round_;
}

Origins::Origin& Origins::at(const std::string& origin) {
  const std::scoped_lock lock(mutex_);
  return origins_[origin];
}

Pace Caller::pace() const {
  if (origin_ == nullptr) return {};
  const std::scoped_lock lock(origin_->mutex);
  return origin_->pace;
}

Pool Caller::connections_to(const Url& endpoint) {
  if (Pool challenged = std::exchange(challenged_on_, {}).lock()) return challenged;
  if (kept_ != nullptr && origin_ == nullptr) return kept_->to(endpoint.origin());
  if (kept_ != nullptr) kept_->close();
  return new_pool();
}

void Caller::wait_turn(const Url& endpoint) {
  if (origin_ == nullptr) {
    origin_ = &origins_.at(endpoint.origin());
    const std::scoped_lock lock(origin_->mutex);
    origin_->pace.add_caller(WallClock::now());
  }
  if (!pace().is_limited()) return;
  const Clock::Halt halt;
  const std::scoped_lock first_in_queue(origin_->queue);
  for (Millis wait = 0ms; pause(wait, stop_);) {
    const std::scoped_lock lock(origin_->mutex);
    const auto now = WallClock::now();
    wait = std::chrono::ceil<Millis>(origin_->pace.take_turn(now) - now);
    sent_in_ = origin_->pace.round();
    if (wait == 0ms) return;
  }
}

void Caller::add_load() {
  if (origin_ == nullptr) return;
  const std::scoped_lock lock(origin_->mutex);
  origin_->pace.add_load();
}

void Caller::answered(const Response& response) {
  const std::scoped_lock lock(origin_->mutex);
  const bool was_retry = std::exchange(retrying_, false);
  if (!means_busy(response.status)) {
    if (response.status < 500) origin_->pace.accepted();
    if (response.status < 500 && was_retry) origin_->pace.recovered(refused_with_, refused_in_, WallClock::now());
    refused_with_ = 0;
    return;
  }
  refused_with_ = response.status;
  refused_in_ = sent_in_;
  retry_after_ = retry_after(response.headers);
  retries_of_request_ = was_retry ? retries_of_request_ + 1 : 0;
  if (!was_retry) waited_ = 0ms;
  if (!was_retry) origin_->pace.refused(response.status, retry_after_.value_or(0ms), WallClock::now());
}

bool Caller::is_crowding(int status) const {
  const Pace known = pace();
  return known.limits_with(status) || (status == 429 && known.can_be_crowded());
}

bool Caller::may_be_crowding(int status) const {
  return is_crowding(status) || (status == 503 && pace().can_be_crowded() && pace().has_refused_others());
}

bool Caller::has_spent_allowance(int status) const {
  const Pace known = pace();
  return status == 429 && known.can_be_crowded() && known.has_accepted() && known.has_refused_others();
}

bool Caller::may_have_run(RetrySafety safety) const {
  // A tool may pass on the refusal of its back end. A crowded origin refuses at its door, though a
  // proxy also answers a bare 503 when the server dies under a request.
  const bool at_the_door = is_crowding(refused_with_) && (refused_with_ == 429 || retry_after_);
  return safety == RetrySafety::never || (safety == RetrySafety::if_not_run && !at_the_door);
}

std::optional<Millis> Caller::wait_to_retry(RetrySafety safety, Millis timeout) {
  const int status = refused_with_;
  const bool is_patient =
      pace().limits_with(status) || has_spent_allowance(status) || (status == 429 && pace().is_loaded());
  const bool has_tries =
      is_patient ? retries_of_request_ < most_tries_limited : retries_of_probe_ < most_retries_unlimited;
  if (status == 0 || may_have_run(safety) || !has_tries || !(retry_after_ || pace().can_be_crowded()))
    return std::nullopt;

  const unsigned doubling = 1U << static_cast<unsigned>(retries_of_request_);
  // A Retry-After of 0 that has proved wrong once would use up every try within the same second.
  const Millis least = retries_of_request_ == 0 ? 0ms : std::min<Millis>(50ms * doubling, first_pause);
  const Millis wait = std::max<Millis>(retry_after_.value_or(first_pause * doubling), least);
  waited_ += wait;
  if (is_crowding(status) ? waited_ > std::min(longest_closure, timeout * 3 / 2)
                          : wait > std::min<Millis>(10s, timeout))
    return std::nullopt;
  const Clock::Halt halt;
  if (!pause(wait, stop_)) return std::nullopt;
  // By now it shows whether a bare 503 was this server's alone.
  if (!retry_after_ && !may_be_crowding(status)) return std::nullopt;
  ++retries_of_probe_;
  retrying_ = true;
  return wait;
}

}  // namespace smoke::net
