#include "net/inflater.hpp"

#define ZLIB_CONST
#include <brotli/decode.h>
#include <zlib.h>

#include <array>

#include "base/text.hpp"

namespace smoke::net {
namespace {

/// For gzip and deflate.
class ZlibInflater : public Inflater {
 public:
  explicit ZlibInflater(bool may_be_raw) : may_be_raw_(may_be_raw) {
    constexpr int either_header = 32;
    inflateInit2(&stream_, MAX_WBITS + either_header);
  }
  ZlibInflater(const ZlibInflater&) = delete;
  ZlibInflater& operator=(const ZlibInflater&) = delete;
  ~ZlibInflater() override { inflateEnd(&stream_); }

  bool feed(std::string_view bytes, std::string& out, size_t most) override {
    // Some servers send "deflate" without its zlib header. As Node.js does, tell that by the first byte.
    if (!bytes.empty() && std::exchange(may_be_raw_, false) && (static_cast<uint8_t>(bytes[0]) & 0x0FU) != Z_DEFLATED)
      inflateReset2(&stream_, -MAX_WBITS);
    stream_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream_.avail_in = static_cast<uInt>(bytes.size());
    std::array<char, 4096> piece{};
    do {
      stream_.next_out = reinterpret_cast<Bytef*>(piece.data());
      stream_.avail_out = piece.size();
      const int state = inflate(&stream_, Z_SYNC_FLUSH);
      if (state == Z_STREAM_END) inflateReset(&stream_);  // a proxy may compress each event by itself
      if (state != Z_OK && state != Z_STREAM_END && state != Z_BUF_ERROR) return false;
      out.append(piece.data(), piece.size() - stream_.avail_out);
    } while ((stream_.avail_in > 0 || stream_.avail_out == 0) && out.size() <= most);
    return true;
  }

 private:
  z_stream stream_{};
  bool may_be_raw_;
};

/// For br.
class BrotliInflater : public Inflater {
 public:
  bool feed(std::string_view bytes, std::string& out, size_t most) override {
    const auto* next = reinterpret_cast<const uint8_t*>(bytes.data());
    size_t left = bytes.size();
    BrotliDecoderResult state = BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT;
    while (state == BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT && out.size() <= most) {
      std::array<char, 4096> piece{};
      auto* into = reinterpret_cast<uint8_t*>(piece.data());
      size_t room = piece.size();
      state = BrotliDecoderDecompressStream(decoder_.get(), &left, &next, &room, &into, nullptr);
      out.append(piece.data(), piece.size() - room);
    }
    return state != BROTLI_DECODER_RESULT_ERROR;
  }

 private:
  std::unique_ptr<BrotliDecoderState, decltype(&BrotliDecoderDestroyInstance)> decoder_{
      BrotliDecoderCreateInstance(nullptr, nullptr, nullptr), BrotliDecoderDestroyInstance};
};

}  // namespace

std::unique_ptr<Inflater> Inflater::for_encoding(std::string_view encoding) {
  const std::string name = lower(encoding);
  if (name == "br") return std::make_unique<BrotliInflater>();
  return one_of(name, {"gzip", "x-gzip", "deflate"}) ? std::make_unique<ZlibInflater>(name == "deflate") : nullptr;
}

}  // namespace smoke::net
