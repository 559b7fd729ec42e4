// Slows the requests to an origin that shows that the run is too much for it, as a gateway in front of many servers
// does.
#pragma once

#include <map>
#include <mutex>

#include "net/connections.hpp"
#include "net/message.hpp"

namespace smoke::net {

/// What the run has learnt of one origin. A refusal alone teaches nothing, since that server may be down: only a
/// refused request that gets through later shows a limit.
class Pace {
 public:
  using Time = WallClock::time_point;

  /// Which slowdown a request was sent after. Those that were under way during one call for no other.
  using Round = unsigned;

  /// Before any starts, for a server whose address is known by then.
  void expect_caller() { ++expected_; }
  void add_caller(Time now);
  /// One caller that sends many requests loads it as several would.
  void add_load() { is_loaded_ = true; }
  /// When the next request may go. If that is not later than `now`, it has taken its turn.
  Time take_turn(Time now);
  Round round() const { return round_; }

  void accepted();
  /// The first refusal of a request. The second in a round closes the origin for as long as it asks.
  void refused(int status, Millis retry_after, Time now);
  /// A request that was refused with `status` got through when it was sent again.
  void recovered(int status, Round refused_in, Time now);

  /// Whether the run asks more of it than one short probe does.
  bool can_be_crowded() const { return expected_ > 1 || callers_ > 1 || is_loaded_; }
  bool is_loaded() const { return is_loaded_; }
  bool has_refused_others() const { return refusals_ > 1; }
  bool has_accepted() const { return accepted_ > 0; }
  bool is_limited() const { return round_ > 0; }
  bool limits_with(int status) const { return is_limited() && status == limit_status_; }

 private:
  using Gap = std::chrono::duration<double>;

  size_t expected_ = 0;
  size_t callers_ = 0;
  bool is_loaded_ = false;
  size_t accepted_ = 0;
  size_t refusals_ = 0;
  size_t refusals_in_round_ = 0;
  size_t recoveries_ = 0;
  int limit_status_ = 0;
  Round round_ = 0;
  Time first_request_;
  Time next_turn_;
  Gap gap_{};
  double easing_ = 1;  ///< what each success multiplies the gap by
};

/// The pace of each origin, shared by all probes.
class Origins {
 public:
  struct Origin {
    std::mutex queue;  ///< held by the caller whose turn is next
    std::mutex mutex;
    Pace pace;
  };
  Origin& at(const std::string& origin);

 private:
  std::mutex mutex_;
  std::map<std::string, Origin> origins_;
};

/// Whether a request that was refused may be sent again.
enum class RetrySafety {
  always,      ///< a handshake or a list, which changes nothing
  if_not_run,  ///< a call that we know to be safe, if the refusal shows that it did not run
  never,
};

/// One probe's requests to its server's origin. Its waits do not count against any time limit of the server's.
class Caller {
 public:
  Caller(Origins& origins, std::stop_token stop, Connections* kept = nullptr)
      : origins_(origins), stop_(std::move(stop)), kept_(kept) {}

  /// Only its first link takes over kept connections. A later one starts afresh, as a client would, unless
  /// it only answers a challenge.
  Pool connections_to(const Url& endpoint);
  /// The connections on which the latest reply asked for credentials, while they are open and fit to use again.
  Pool challenged_on() const { return challenged_on_.lock(); }
  void set_challenged_on(const Pool& connections) { challenged_on_ = connections; }
  void wait_turn(const Url& endpoint);
  /// The probe goes on past its first call, so from now on a refusal may be its own doing.
  void add_load();
  void answered(const Response& response);
  /// After the last request was refused: waits if it should be sent again, and says for how long.
  std::optional<Millis> wait_to_retry(RetrySafety safety, Millis timeout);
  /// The last request is sent again for another reason, so a second refusal of it is not news.
  void repeat_last() { retrying_ = refused_with_ != 0; }
  /// Whether the last request may have had its effect, though it was refused.
  bool may_have_run(RetrySafety safety) const;
  /// Whether it has been refused time and again, while the origin refused no other.
  bool is_refused_alone() const { return retries_of_request_ > 0 && !pace().has_refused_others(); }
  /// Whether a refusal with that status is likelier the run's doing than the server's.
  bool is_crowding(int status) const;
  /// Whether it may be, going by the refusals of other requests.
  bool may_be_crowding(int status) const;
  /// Whether the run has spent what the origin allows: it let requests in, and now tells several to slow down.
  bool has_spent_allowance(int status) const;

 private:
  Pace pace() const;

  Origins& origins_;
  std::stop_token stop_;
  Connections* kept_;
  Pool::weak_type challenged_on_;
  Origins::Origin* origin_ = nullptr;
  Pace::Round sent_in_ = 0;
  Pace::Round refused_in_ = 0;
  int refused_with_ = 0;  ///< 0 unless the last request was refused
  std::optional<Millis> retry_after_;
  Millis waited_{};  ///< for the last request
  int retries_of_request_ = 0;
  int retries_of_probe_ = 0;
  bool retrying_ = false;
};

}  // namespace smoke::net
