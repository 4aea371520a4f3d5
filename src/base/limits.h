// The stated limits on input. docs/graphs.md lists them for users.
#pragma once

#include <cstddef>
#include <cstdint>

namespace warpwalk {

inline constexpr std::uint64_t kMaxNodes = 4'000'000'000;
inline constexpr std::size_t kMaxNameBytes = 65'535;
inline constexpr std::size_t kMaxLineBytes = std::size_t{64} << 20;
inline constexpr std::size_t kMaxQuotedBytes = std::size_t{1} << 20;
inline constexpr std::size_t kMaxColumns = 65'536;
inline constexpr std::size_t kMaxNesting = 100;
inline constexpr std::uint64_t kMaxExpansion = 500;

/// What `packed` bytes of a compressed file may expand to.
constexpr std::uint64_t max_unpacked_bytes(std::uint64_t packed) {
  return (std::uint64_t{128} << 20) + kMaxExpansion * packed;
}

/// A header may declare nodes that no edge mentions, but only in proportion to what the file holds.
constexpr std::uint64_t max_declared_nodes(std::uint64_t records) {
  return 5'000'000 + 32 * records;
}

}  // namespace warpwalk
