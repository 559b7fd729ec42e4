// The certificate authorities that the system trusts.
#pragma once

#include "platform/files.hpp"

namespace smoke {

/// A PEM file of them, or a folder of files that are named by their hashes. Nothing if the system keeps neither.
std::optional<Path> system_certificates();

/// What the system makes of a certificate.
enum class Trust { trusted, expired, untrusted };

/// What Windows or macOS, which keep them in a store of their own, make of a server's certificates. `chain` is in DER,
/// the server's own first. Its names are not checked.
Trust ask_system_about(std::span<const std::string> chain);

}  // namespace smoke
