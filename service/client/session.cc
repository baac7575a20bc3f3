#include "service/client/session.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "plan/llvm_options.h"
#include "service/client/connection.h"
#include "service/proto/calls.h"

namespace passgym::service {
namespace {

constexpr int64_t kSmallestGrowthBase = 500;
constexpr int64_t kLargeModuleInstructions = 80'000;

// Facts about a state are filed under its key and a label. No step starts with a space.
base::Digest ViewKey(const State& state, View view) {
  const std::array label = {' ', static_cast<char>(view)};
  return state.key.Then({label.data(), label.size()});
}

// Whether it is sure to come again. A crash may have been a kill from outside.
bool IsLasting(const Failure& failure) {
  return !failure.IsOverLimit() && failure.kind != Failure::Kind::kCrash;
}

proto::Request ExamineRequest() {
  proto::Request request;
  request.mutable_examine();
  return request;
}

plan::Traits TraitsIn(const proto::Examined& examined) {
  plan::Traits traits;
  for (const proto::Examined::Trait& trait : examined.traits()) {
    traits.emplace_hint(traits.end(), static_cast<plan::Trait::Kind>(trait.kind()), trait.symbol(),
                        trait.detail(), trait.count());
  }
  return traits;
}

}  // namespace

Session::Session(std::shared_ptr<Service> service, std::shared_ptr<const Unit> unit,
                 std::vector<std::string> options, std::string closing)
    : service_(std::move(service)),
      unit_(std::move(unit)),
      options_(std::move(options)),
      closing_(std::move(closing)),
      start_(unit_->start.Under(options_)) {}

Session Session::After(std::shared_ptr<Service> service, std::shared_ptr<const Unit> unit,
                       const plan::Pipeline& pipeline) {
  Session session(std::move(service), std::move(unit), pipeline.Options());
  session.Apply(pipeline.steps);
  return session;
}

void Session::Apply(std::span<const std::string> steps, std::span<const View> views) {
  for (auto special = std::ranges::find_if(steps, plan::MayAskForOptions); special != steps.end();
       special = std::ranges::find_if(steps, plan::MayAskForOptions)) {
    Take({steps.begin(), special}, {}, 1);
    TakeWithOptions(*special, 1);
    steps = {special + 1, steps.end()};
  }
  Take(steps, views, 1);
}

void Session::ApplyInOneRun(const plan::Pipeline& pipeline) {
  TakeWithOptions(pipeline.Text(), std::max<size_t>(pipeline.steps.size(), 1));
}

void Session::TakeWithOptions(const std::string& step, size_t deadlines) {
  plan::Pipeline longer = pipeline();
  longer.steps.push_back(step);
  std::vector<std::string> options = options_;
  base::Append(options, longer.Options());
  options = plan::SettleOptions(options);
  if (options == options_) return Take({&step, 1}, {}, deadlines);
  Session again(service_, unit_, std::move(options), closing_);
  again.allowance_ = allowance_;
  again.time_taken_ = time_taken_;
  again.Take(pipeline().steps, {}, 1);
  again.Take({&step, 1}, {}, deadlines);
  again.history_.back().changed = again.state().content != state().content;
  *this = std::move(again);
}

void Session::Take(std::span<const std::string> steps, std::span<const View> views,
                   size_t deadlines) {
  while (!steps.empty() && RecallStep(steps.front())) steps = steps.subspan(1);
  if (steps.empty() && std::ranges::all_of(views, [&](View view) { return RecallView(view); })) {
    return;
  }
  bool caught_up = false;
  const auto work = [&](Connection& connection) {
    caught_up = false;
    proto::Request request;
    request.mutable_step()->mutable_steps()->Assign(steps.begin(), steps.end());
    for (const View view : views) request.mutable_step()->add_views(static_cast<int>(view));
    Send(connection, request);
    caught_up = true;
    proto::Response response;
    if (steps.empty()) response = Receive(connection);
    for (; !steps.empty(); steps = steps.subspan(1)) {
      response = Receive(connection, deadlines);
      const State next = FromProto(response.state());
      service_->Remember(state().key.Then(steps.front()), next);
      Record(steps.front(), next);
      remote_->steps_taken = history_.size();
    }
    for (size_t i = 0; i < views.size(); ++i) {
      views_[views[i]] = response.views(static_cast<int>(i));
      service_->Remember(ViewKey(state(), views[i]), views_[views[i]]);
    }
  };
  Call(work, [&] { return caught_up && !steps.empty() ? steps.front() : ""; });
}

bool Session::Remembers(const std::string& step) const {
  return service_->Recall(state().key.Then(step)).has_value();
}

const std::string& Session::Read(View view) {
  Apply({}, {&view, 1});
  return views_.at(view);
}

Measurement Session::Measure() {
  if (std::optional<Service::Fact> known = service_->Recall(CodeKey())) {
    return std::get<Measurement>(*std::move(known));
  }
  return Generate(nullptr);
}

std::string Session::Object() {
  std::string object;
  Generate(&object);
  return object;
}

FunctionSizes Session::SizeFunctions(const std::vector<std::string>& names) {
  proto::Request request;
  ToProto(names, request.mutable_size_functions()->mutable_names());
  const proto::FunctionSizes sizes = RememberedMessage(request.SerializeAsString(), [&] {
    const proto::Response reply = Ask(request);
    remote_->steps_taken = 0;
    return reply.function_sizes();
  });
  return {.all = {sizes.all().begin(), sizes.all().end()},
          .unwind = {sizes.unwind().begin(), sizes.unwind().end()}};
}

std::optional<PendingCall> Session::AskInliner(const std::string& step,
                                               const std::vector<bool>& answers) {
  proto::Request request;
  request.mutable_ask_inliner()->set_step(step);
  request.mutable_ask_inliner()->mutable_answers()->Assign(answers.begin(), answers.end());
  const proto::PendingCall call =
      RememberedMessage(request.SerializeAsString(), [&] { return Ask(request).pending_call(); });
  if (call.site().empty()) return std::nullopt;
  return PendingCall{
      call.site(), call.inlines_by_default(), {call.features().begin(), call.features().end()}};
}

std::string Session::Remarks() {
  proto::Request request;
  proto::Remarks& remarks = *request.mutable_remarks();
  ToProto(pipeline().steps, remarks.mutable_steps());
  const RemarkPatterns patterns = unit_->Remarks().value_or(RemarkPatterns{".*", ".*", ""});
  remarks.set_passed(patterns.passed);
  remarks.set_missed(patterns.missed);
  remarks.set_analysis(patterns.analysis);
  return Remembered(request.SerializeAsString(), [&] { return Ask(request).text(); });
}

std::string Session::OptimizationRecord() {
  proto::Request request;
  ToProto(pipeline().steps, request.mutable_remarks()->mutable_steps());
  request.mutable_remarks()->set_as_yaml(true);
  return Ask(request).text();
}

double Session::EstimateCycles() {
  proto::Request request;
  proto::EstimateCycles& estimate = *request.mutable_estimate_cycles();
  if (unit_->program.kernel) ToProto(*unit_->program.kernel, estimate.mutable_kernel());
  const base::Digest key = CodeKey().Then(estimate.SerializeAsString());
  if (const std::optional<Service::Fact> known = service_->Recall(key))
    return std::get<double>(*known);
  const double cycles = Ask(request).cycles();
  service_->Remember(key, cycles);
  return cycles;
}

Measurement Session::Generate(std::string* object) {
  Measurement measurement;
  if (unit_->link) {
    std::string file = Export(Format::kObject);
    measurement = {.size = service_->ObjectSize(file), .object = base::Digest::Of(file)};
    if (object != nullptr) *object = std::move(file);
  } else {
    proto::Request request;
    request.mutable_measure()->set_wants_object(object != nullptr);
    const proto::Measurement reply = Ask(request).measurement();
    if (object != nullptr) *object = reply.content();
    measurement = {.size = reply.size(), .object = FromProto(reply.object())};
  }
  service_->Remember(CodeKey(), measurement);
  return measurement;
}

plan::Traits Session::Traits() { return TraitsIn(Ask(ExamineRequest()).examined()); }

plan::Traits Session::RememberedTraits() {
  return TraitsIn(RememberedMessage("traits", [&] { return Ask(ExamineRequest()).examined(); }));
}

bool Session::IsChangedByClosing() {
  proto::Request request;
  request.mutable_examine()->set_asks_for_change(true);
  return Ask(request).examined().is_changed_by_closing();
}

std::string Session::Remembered(std::string_view question,
                                const std::function<std::string()>& answer) {
  const auto key = [&] { return CodeKey().Then(" question").Then(question); };
  if (last_answer_.first == key()) return last_answer_.second;
  if (std::optional<Service::Fact> known = service_->Recall(key()))
    return std::get<std::string>(*std::move(known));
  std::string text = answer();  // Catching up may move the state, and so the key.
  service_->Remember(key(), text);
  last_answer_ = {key(), text};
  return text;
}

std::string Session::Export(Format format) {
  proto::Request request;
  request.mutable_export_()->set_as_text(format == Format::kTextIr);
  const bool is_ir = format == Format::kTextIr || format == Format::kBitcode;
  // The tool that generates the code needs the memory.
  const bool frees_module = !is_ir && state().instructions > kLargeModuleInstructions;
  request.mutable_export_()->set_frees_module(frees_module);
  std::string ir = Ask(request).text();
  if (frees_module) remote_->steps_taken = 0;
  if (is_ir) return ir;
  try {
    return GenerateCode(*unit_, pipeline(), ir, format, service_->options());
  } catch (const base::InputError& error) {
    throw CompilerFailure(Explain({Failure::Kind::kFatalError, error.what()}));
  }
}

Session Session::Fork() {
  Session fork(service_, unit_, options_, closing_);
  // Where the service is behind, both sessions will catch up from what it holds.
  if (remote_ != nullptr && remote_->steps_taken == history_.size()) {
    Call([&](Connection& connection) {
      fork.remote_ = std::make_unique<Remote>(service_, Connection::NewSessionId());
      proto::Request request;
      request.mutable_fork()->set_new_session(fork.remote_->id);
      Send(connection, request);
      Receive(connection);
      connection.Hold(fork.remote_->id);
    });
  }
  fork.history_ = history_;
  fork.views_ = views_;
  return fork;
}

plan::Pipeline Session::pipeline() const {
  plan::Pipeline pipeline;
  for (const Step& step : history_) pipeline.steps.push_back(step.text);
  return pipeline;
}

std::vector<size_t> Session::EffectiveSteps(size_t count) const {
  std::vector<size_t> places;
  const size_t first = history_.size() - count;
  base::Digest before = (first == 0 ? start_ : history_[first - 1].state).key;
  for (size_t i = 0; i < count; ++i) {
    const Step& step = history_[first + i];
    if (std::exchange(before, step.state.key) != step.state.key ||
        step.text.find("passgym-option") != std::string::npos) {
      places.push_back(i);
    }
  }
  return places;
}

base::Digest Session::CodeKey() const {
  base::Digest key = state().key.Then(" code").Then(closing_);
  for (const std::string& option : options_) key = key.Then(option);
  return unit_->link ? key.Then(unit_->link->key.Hex()) : key;
}

void Session::Record(const std::string& step, const State& next) {
  if (next.key != state().key) views_.clear();
  history_.push_back({step, next, next.content != state().content});
}

bool Session::RecallStep(const std::string& step) {
  const std::optional<Service::Fact> known = service_->Recall(state().key.Then(step));
  if (!known) return false;
  if (const auto* failure = std::get_if<std::shared_ptr<const Failure>>(&*known)) {
    throw CompilerFailure(Explain(**failure, step));
  }
  Record(step, std::get<State>(*known));
  return true;
}

bool Session::RecallView(View view) {
  if (views_.contains(view)) return true;
  std::optional<Service::Fact> known = service_->Recall(ViewKey(state(), view));
  if (!known) return false;
  views_[view] = std::get<std::string>(*std::move(known));
  return true;
}

proto::Response Session::Ask(const proto::Request& request) {
  proto::Response response;
  Call([&](Connection& connection) {
    proto::Request attempt = request;
    Send(connection, attempt);
    response = Receive(connection);
  });
  return response;
}

void Session::Send(Connection& connection, proto::Request& request) {
  if (remote_ == nullptr || !connection.Holds(remote_->id)) {
    remote_ = std::make_unique<Remote>(service_, Connection::NewSessionId());
    connection.Hold(remote_->id);
    const double growth = std::min(service_->options().max_growth, 1e9);
    const auto base = static_cast<double>(std::max(unit_->start.instructions, kSmallestGrowthBase));
    proto::Open& open = *request.mutable_open();
    open.set_bitcode(unit_->bitcode);
    ToProto(unit_->cc1_args, open.mutable_cc1_args());
    ToProto(options_, open.mutable_options());
    open.set_closing(closing_);
    open.set_max_instructions(static_cast<int64_t>(growth * base));
  }
  request.set_session(remote_->id);
  for (size_t i = remote_->steps_taken; i < history_.size(); ++i) {
    const base::Digest& before = (i == 0 ? start_ : history_[i - 1].state).key;
    if (history_[i].state.key == before) continue;
    proto::KnownStep& step = *request.add_catch_up();
    step.set_text(history_[i].text);
    ToProto(history_[i].state.key, step.mutable_key());
  }
  connection.Send(request);
  if (!request.catch_up().empty()) {
    // A pass that is not deterministic may have led elsewhere this time. The service is right.
    const State reached = FromProto(Receive(connection, request.catch_up_size()).state());
    if (reached.key != state().key) views_.clear();
    history_.back().state = reached;
  }
  remote_->steps_taken = history_.size();
}

proto::Response Session::Receive(Connection& connection, size_t steps) {
  const base::Clock::time_point start = base::Clock::now();
  proto::Response response = connection.Receive(steps, allowance_ - time_taken_);
  time_taken_ += base::Clock::now() - start;
  notes_.insert(response.notes().begin(), response.notes().end());
  return response;
}

void Session::Call(const std::function<void(Connection&)>& work,
                   const std::function<std::string()>& step) {
  try {
    std::vector<std::string> options = unit_->LlvmOptions();
    base::Append(options, options_);
    service_->WithConnection(work, {.options = std::move(options)});
  } catch (const CompilerFailure& error) {
    remote_.reset();
    const std::string failed = step ? step() : "";
    if (!failed.empty() && IsLasting(error.failure())) {
      service_->Remember(state().key.Then(failed),
                         std::make_shared<const Failure>(error.failure()));
    }
    throw CompilerFailure(Explain(error.failure(), failed));
  } catch (...) {
    remote_.reset();
    throw;
  }
}

Failure Session::Explain(Failure failure, const std::string& step) const {
  plan::Pipeline failing = pipeline();
  std::optional<std::filesystem::path> output;
  if (step.empty()) {
    output = "reproducer.o";
    if (!closing_.empty()) failing.steps.push_back(closing_);
  } else {
    failing.steps.push_back(step);
  }
  // Steps that were still to come have had their say already.
  for (const std::string& option : options_) {
    if (std::ranges::count(failing.Options(), option) == 0) {
      failing.steps.insert(failing.steps.begin(), plan::OptionPass(option));
    }
  }
  failure.step = step;
  failure.reproducer = ReplayCommand(*unit_, failing, service_->options(), output);
  return failure;
}

}  // namespace passgym::service
