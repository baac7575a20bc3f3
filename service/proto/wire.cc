#include "service/proto/wire.h"

#include <poll.h>
#include <sched.h>
#include <sys/socket.h>

#include <array>
#include <bit>
#include <cerrno>
#include <chrono>
#include <cstring>
#include <utility>

namespace passgym::service {

using FrameLength = uint32_t;
static_assert(std::endian::native == std::endian::little);

// Waking an idle core costs as much as a short step, so a reader first asks again and again,
// for as long as most steps take. It stops as soon as other work wants the core.
constexpr std::chrono::microseconds kEagerWait{2500};
constexpr std::chrono::microseconds kLongestIdleYield{50};

Channel::Channel(base::Fd socket, Wait wait) : socket_(std::move(socket)), wait_(std::move(wait)) {}

bool Channel::Send(const google::protobuf::MessageLite& message) {
  outgoing_.assign(sizeof(FrameLength), '\0');
  if (!message.AppendToString(&outgoing_)) return false;
  const auto length = static_cast<FrameLength>(outgoing_.size() - sizeof(FrameLength));
  std::memcpy(outgoing_.data(), &length, sizeof length);
  for (std::string_view rest = outgoing_; !rest.empty();) {
    const ssize_t sent =
        send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL | (wait_ ? MSG_DONTWAIT : 0));
    if (sent >= 0) {
      rest.remove_prefix(sent);
    } else if (errno == EAGAIN) {
      wait_(POLLOUT);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

bool Channel::Fill(size_t bytes) {
  std::array<char, 1 << 16> chunk;
  const auto now = std::chrono::steady_clock::now;
  const auto start = now();
  for (bool eager = is_eager_; incoming_.size() < bytes;) {
    if (!eager && wait_) wait_(POLLIN);
    const ssize_t count = recv(socket_.get(), chunk.data(), chunk.size(), eager ? MSG_DONTWAIT : 0);
    if (count > 0) {
      incoming_.append(chunk.data(), count);
    } else if (count < 0 && errno == EAGAIN) {
      const auto before = now();
      sched_yield();
      eager = before - start < kEagerWait && now() - before < kLongestIdleYield;
    } else if (count == 0 || errno != EINTR) {
      return false;
    }
  }
  return true;
}

bool Channel::Receive(google::protobuf::MessageLite& message) {
  FrameLength length = 0;
  if (!Fill(sizeof length)) return false;
  std::memcpy(&length, incoming_.data(), sizeof length);
  if (!Fill(sizeof length + length)) return false;
  const bool parsed =
      message.ParseFromArray(incoming_.data() + sizeof length, static_cast<int>(length));
  incoming_.erase(0, sizeof length + length);
  return parsed;
}

void ToProto(const base::Digest& digest, proto::Digest* message) {
  message->set_low(digest.low);
  message->set_high(digest.high);
}

void ToProto(const State& state, proto::State* message) {
  ToProto(state.key, message->mutable_key());
  ToProto(state.content, message->mutable_content());
  message->set_instructions(state.instructions);
}

base::Digest FromProto(const proto::Digest& message) { return {message.low(), message.high()}; }

State FromProto(const proto::State& message) {
  return {FromProto(message.key()), FromProto(message.content()), message.instructions()};
}

Failure FromProto(const proto::Failure& message) {
  return {FromProto(message.kind(), Failure::Kind::kBreach), message.message()};
}

void ToProto(const std::vector<std::string>& strings, Strings* message) {
  message->Assign(strings.begin(), strings.end());
}

std::vector<std::string> FromProto(const Strings& message) {
  return {message.begin(), message.end()};
}

}  // namespace passgym::service
