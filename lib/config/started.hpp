// --start: a URL whose server the run itself starts and stops.
#pragma once

#include "config/sources.hpp"

namespace smoke::config {

/// `patience` is how long the command may take until the URL answers.
std::shared_ptr<Source> started_source(Run& run, const std::string& url, const Texts& argv, Millis patience,
                                       std::shared_ptr<SharedSettings> shared);

}  // namespace smoke::config
