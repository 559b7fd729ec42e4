#include "base/console.hpp"

#include <spdlog/logger.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/base_sink.h>

namespace smoke {
namespace {

/// The log's only sink, so that no log line can reach standard error unmasked.
class MaskingSink : public spdlog::sinks::base_sink<std::mutex> {
 public:
  explicit MaskingSink(Console& console) : console_(console) {}

 private:
  void sink_it_(const spdlog::details::log_msg& message) override {
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    console_.print(console_.err, {line.data(), line.size()});
  }
  void flush_() override {}

  Console& console_;
};

}  // namespace

void Console::configure(Verbosity verbosity, bool trace) {
  verbosity_ = verbosity;
  is_tracing_ = trace;
  if (verbosity != Verbosity::verbose && !trace) return;
  log_ = std::make_shared<spdlog::logger>("mcp-smoke", std::make_shared<MaskingSink>(*this));
  log_->set_level(trace ? spdlog::level::trace : spdlog::level::debug);
  log_->set_formatter(std::make_unique<spdlog::pattern_formatter>(trace ? "%T.%e %l: %v" : "%l: %v",
                                                                  spdlog::pattern_time_type::utc, /*eol=*/""));
}

void Console::log_debug(std::string_view line) { log_->debug("{}", line); }

void Console::trace(std::string_view server, std::string_view direction, std::string_view text) {
  if (is_tracing_) log_->trace("{} {} {}", server, direction, text);
}

void Console::write(const Stream& stream, std::string_view text) {
  const std::scoped_lock lock(mutex_);
  stream.text << text << std::flush;
}

}  // namespace smoke
