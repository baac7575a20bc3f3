// Frames on a socket, and value types to and from their messages.
#pragma once

#include <csignal>
#include <functional>
#include <string>
#include <vector>

#include "base/files.h"
#include "service.pb.h"
#include "service/api/failure.h"
#include "service/api/state.h"

namespace passgym::service {

// The service's end of the socket pair.
inline constexpr int kServiceSocket = 3;
// The kernel sends this to the service when the thread that started it ends.
inline constexpr int kClientGoneSignal = SIGUSR2;

class Channel {
 public:
  // Blocks until the socket is ready for these poll events. It may throw.
  using Wait = std::function<void(short events)>;

  // Without `wait`, calls block in the kernel.
  explicit Channel(base::Fd socket, Wait wait = {});

  // Both return false once the other end has gone.
  bool Send(const google::protobuf::MessageLite& message);
  bool Receive(google::protobuf::MessageLite& message);

  // Whether a reader polls for a moment before it sleeps.
  void set_eager(bool is_eager) { is_eager_ = is_eager; }

  const base::Fd& socket() const { return socket_; }

 private:
  bool Fill(size_t bytes);

  base::Fd socket_;
  Wait wait_;
  bool is_eager_ = true;
  std::string outgoing_;
  std::string incoming_;
};

void ToProto(const base::Digest& digest, proto::Digest* message);
void ToProto(const State& state, proto::State* message);
base::Digest FromProto(const proto::Digest& message);
State FromProto(const proto::State& message);

Failure FromProto(const proto::Failure& message);

// The value of an enumeration that ends with `last`. Throws InputError.
template <typename Enum>
Enum FromProto(int number, Enum last) {
  if (number < 0 || number > static_cast<int>(last)) throw base::InputError("a message is corrupt");
  return static_cast<Enum>(number);
}

using Strings = google::protobuf::RepeatedPtrField<std::string>;
void ToProto(const std::vector<std::string>& strings, Strings* message);
std::vector<std::string> FromProto(const Strings& message);

}  // namespace passgym::service
