#include "service/proto/calls.h"

#include <stdexcept>

#include "service/proto/wire.h"

namespace passgym::service {
namespace {

void Store(const Argument& argument, proto::Argument* message) {
  message->set_name(argument.name);
  message->set_type(static_cast<int>(argument.type));
  for (const Formula& extent : argument.shape) message->add_shape(extent.text());
  message->set_output(argument.output);
  message->set_low(argument.low.text());
  message->set_high(argument.high.text());
  if (argument.content) message->set_content(*argument.content);
  message->set_null(argument.null);
}

void Store(const Case& values, proto::Case* message) {
  for (const auto& [name, value] : values) {
    message->add_names(name);
    message->add_values(value);
  }
}

void Store(const Invocation& invocation, proto::Invocation* message) {
  ToProto(invocation.args, message->mutable_args());
  message->set_input(invocation.input);
}

Argument Restore(const proto::Argument& message) {
  return {.name = message.name(),
          .type = FromProto(message.type(), kScalarTypes.back().type),
          .shape = {message.shape().begin(), message.shape().end()},
          .output = message.output(),
          .low = Formula(message.low()),
          .high = Formula(message.high()),
          .content = message.has_content() ? std::optional(message.content()) : std::nullopt,
          .null = message.null()};
}

Case Restore(const proto::Case& message) {
  Case values;
  for (int i = 0; i < std::min(message.names_size(), message.values_size()); ++i) {
    values[message.names(i)] = message.values(i);
  }
  return values;
}

Invocation Restore(const proto::Invocation& message) {
  return {FromProto(message.args()), message.input()};
}

template <typename Value, typename Messages>
void StoreAll(const std::vector<Value>& values, Messages* messages) {
  for (const Value& value : values) Store(value, messages->Add());
}

template <typename Messages>
auto RestoreAll(const Messages& messages) {
  std::vector<decltype(Restore(messages.Get(0)))> values;
  values.reserve(messages.size());
  for (const auto& message : messages) values.push_back(Restore(message));
  return values;
}

void CheckCases(const KernelCall& call) try {
  for (const auto* cases : {&call.cases, &call.check_cases}) {
    for (const Case& values : *cases) {
      if (const std::string why = call.Objection(values); !why.empty())
        throw base::InputError("a message is corrupt: " + why);
    }
  }
} catch (const std::out_of_range&) {
  throw base::InputError("a message is corrupt: a case lacks a value");
}

}  // namespace

void ToProto(const KernelCall& call, proto::KernelCall* message) {
  message->set_entry(call.entry);
  StoreAll(call.arguments, message->mutable_arguments());
  if (call.returns) message->set_returns(static_cast<int>(*call.returns));
  StoreAll(call.cases, message->mutable_cases());
  StoreAll(call.check_cases, message->mutable_check_cases());
}

void ToProto(const MainCall& call, proto::MainCall* message) {
  message->set_directory(call.directory);
  StoreAll(call.cases, message->mutable_cases());
  StoreAll(call.check_cases, message->mutable_check_cases());
  message->set_compares_stdout(call.compares_stdout);
  message->set_compares_stderr(call.compares_stderr);
}

KernelCall FromProto(const proto::KernelCall& message) {
  KernelCall call{.entry = message.entry(),
                  .arguments = RestoreAll(message.arguments()),
                  .cases = RestoreAll(message.cases()),
                  .check_cases = RestoreAll(message.check_cases())};
  if (message.has_returns()) call.returns = FromProto(message.returns(), kScalarTypes.back().type);
  CheckCases(call);
  return call;
}

MainCall FromProto(const proto::MainCall& message) {
  return {message.directory(), RestoreAll(message.cases()), RestoreAll(message.check_cases()),
          message.compares_stdout(), message.compares_stderr()};
}

}  // namespace passgym::service
