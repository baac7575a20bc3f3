#include "service/server/server.h"

#include <format>
#include <optional>
#include <unordered_map>

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/TargetParser/Host.h>

#include "base/text.h"
#include "plan/pipeline.h"
#include "service/compiler/codegen.h"
#include "service/compiler/held_session.h"
#include "service/compiler/input.h"
#include "service/compiler/ir2vec.h"
#include "service/compiler/llvm_options.h"
#include "service/cycles/estimate.h"
#include "service/listing/linked_functions.h"
#include "service/listing/list_object.h"
#include "service/passes/contract/functions.h"
#include "service/passes/contract/private_copies.h"
#include "service/passes/contract/traits_of.h"
#include "service/proto/calls.h"
#include "service/runner/caller.h"
#include "service/server/benches.h"

namespace passgym::service {
namespace {

constexpr size_t kToolsetsKept = 16;

base::Digest ProgramDigest(std::string_view bitcode, const Strings& cc1_args) {
  base::Digest digest = base::Digest::Of(bitcode);
  for (const std::string& arg : cc1_args) digest = digest.Then(arg);
  return digest;
}

void Describe(std::string_view object, proto::Measurement& measurement) {
  measurement.set_size(CountBytes(object).Size());
  ToProto(base::Digest::Of(object), measurement.mutable_object());
}

void Describe(const BytesByKind& bytes, proto::BytesByKind& reply) {
  reply.set_code(bytes.code);
  reply.set_constants(bytes.constants);
  reply.set_data(bytes.data);
  reply.set_unwind(bytes.unwind);
  reply.set_zeroed(bytes.zeroed);
}

void Describe(const LinkedFunctions& functions, proto::LinkedFunctions& reply) {
  for (const auto& [name, function] : functions) {
    proto::LinkedFunctions::Function& each = *reply.add_functions();
    each.set_name(name);
    each.set_bytes(function.bytes);
    each.set_frame(function.frame);
  }
}

void Examine(HeldSession& session, const proto::Examine& request, proto::Examined& examined) {
  const OwnedModule module = session.Closed();
  if (request.asks_for_change()) {
    const OwnedModule unclosed(session.live().Read(View::kBitcode), "module");
    examined.set_is_changed_by_closing(module.Bitcode() != unclosed.Bitcode());
    return;
  }
  for (const auto& [kind, symbol, detail, count] : TraitsOf(*module)) {
    proto::Examined::Trait& trait = *examined.add_traits();
    trait.set_kind(static_cast<int>(kind));
    trait.set_symbol(symbol);
    trait.set_detail(detail);
    trait.set_count(count);
  }
}

void SizeFunctions(HeldSession& session, const proto::SizeFunctions& request,
                   proto::FunctionSizes& reply) {
  const auto [all, unwind] = session.SizeFunctions(FromProto(request.names()));
  reply.mutable_all()->insert(all.begin(), all.end());
  reply.mutable_unwind()->insert(unwind.begin(), unwind.end());
}

void AskInliner(HeldSession& session, const proto::AskInliner& request, proto::PendingCall& reply) {
  const std::optional<PendingCall> call =
      session.AskInliner(request.step(), {request.answers().begin(), request.answers().end()});
  if (!call) return;
  reply.set_site(call->site);
  reply.set_inlines_by_default(call->inlines_by_default);
  reply.mutable_features()->Assign(call->features.begin(), call->features.end());
}

std::vector<AssumedCall> AssumedCalls(const KernelCall& kernel) {
  std::vector<AssumedCall> calls;
  for (const Case& values : kernel.cases) {
    AssumedCall& call = calls.emplace_back(kernel.entry);
    for (unsigned i = 0; i < kernel.arguments.size(); ++i) {
      const Argument& argument = kernel.arguments[i];
      if (argument.IsInteger()) call.arguments[i] = static_cast<int64_t>(values.at(argument.name));
    }
  }
  return calls;
}

class Server {
 public:
  explicit Server(Channel& channel) : channel_(channel) {}

  void Answer(const proto::Request& request) {
    for (const uint64_t id : request.close()) {
      sessions_.erase(id);
      benches_.Close(id);
    }
    proto::Response response;
    try {
      if (request.has_open()) Open(request.session(), request.open());
      if (request.session() != 0) {
        HeldSession& session = sessions_.at(request.session());
        session.tools().passes.TakeNotes();  // Those of a request that failed.
        AnswerInSession(request, session, response);
        ToProto(session.tools().passes.TakeNotes(), response.mutable_notes());
      } else {
        AnswerAlone(request, response);
      }
    } catch (const base::InputError& error) {
      sessions_.erase(request.session());
      response.set_refusal(error.what());
    } catch (const CompilerFailure& error) {
      sessions_.erase(request.session());
      return SendFailure(channel_, error.failure(), /*exiting=*/false);
    }
    channel_.Send(response);
  }

 private:
  void AnswerAlone(const proto::Request& request, proto::Response& response) {
    switch (request.command_case()) {
      case proto::Request::kConfigure:
        Configure(request.configure());
        return response.set_text(LLVM_VERSION_STRING);
      case proto::Request::kCheck:
        UseLlvmOptions(plan::Pipeline{{request.check().passes()}}.Options());
        return response.set_text(checker_->Nest(request.check().passes()));
      case proto::Request::kInspect:
        return ToProto(InspectIr(request.inspect().ir(), request.inspect().name()),
                       response.mutable_inspected()->mutable_clang_flags());
      case proto::Request::kLoad:
        return Load(request.load(), response);
      case proto::Request::kSizeObject:
        return Describe(CountBytes(request.size_object().object()),
                        *response.mutable_bytes_by_kind());
      case proto::Request::kListLinked:
        return Describe(listing::FunctionsOfLinkedFile(request.list_linked().object()),
                        *response.mutable_linked_functions());
      case proto::Request::kListObject:
        return ListObject(request.list_object(), *response.mutable_listing());
      case proto::Request::kOpenBench:
        return benches_.Open(request.bench(), request.open_bench(), *response.mutable_ran());
      case proto::Request::kRun:
        return benches_.Run(request.bench(), request.run(), *response.mutable_ran());
      default:
        throw base::InputError("this request needs a session");
    }
  }

  void AnswerInSession(const proto::Request& request, HeldSession& session,
                       proto::Response& response) {
    UseLlvmOptions(session.tools().llvm_options);
    if (!request.catch_up().empty()) {
      std::vector<KnownStep> steps;
      for (const auto& step : request.catch_up())
        steps.push_back({step.text(), FromProto(step.key())});
      session.CatchUp(steps);
      SendState(session);
    }
    switch (request.command_case()) {
      case proto::Request::kStep:
        return Step(request.step(), session, response);
      case proto::Request::kFork:
        sessions_.emplace(request.fork().new_session(), session.Fork());
        return;
      case proto::Request::kMeasure:
        if (request.measure().wants_object()) {
          response.mutable_measurement()->set_content(session.GenerateObject());
        }
        return Describe(session.GenerateObject(), *response.mutable_measurement());
      case proto::Request::kSizeFunctions:
        return SizeFunctions(session, request.size_functions(), *response.mutable_function_sizes());
      case proto::Request::kEstimateCycles:
        return response.set_cycles(
            EstimateCycles(session.Closed().Bitcode(), *session.tools().back_end,
                           AssumedCalls(FromProto(request.estimate_cycles().kernel()))));
      case proto::Request::kExport:
        response.set_text(request.export_().as_text() ? session.Closed().Text()
                                                      : session.Closed().Bitcode());
        if (request.export_().frees_module()) session.FreeModule();
        return;
      case proto::Request::kExamine:
        return Examine(session, request.examine(), *response.mutable_examined());
      case proto::Request::kAskInliner:
        return AskInliner(session, request.ask_inliner(), *response.mutable_pending_call());
      case proto::Request::kRemarks:
        return response.set_text(session.Remarks(request.remarks()));
      default:
        throw base::InputError("this request takes no session");
    }
  }

  void Configure(const proto::Configure& configure) {
    if (configure.version() != PASSGYM_VERSION) {
      throw base::InputError(std::format("the service is version {}, but its client is version {}",
                                         PASSGYM_VERSION, configure.version()));
    }
    channel_.set_eager(configure.waits_eagerly());
    SetIr2VecVocabulary(configure.ir2vec_vocabulary());
    plugins_ = FromProto(configure.plugins());
    snapshots_ = base::LruCache<Snapshot>(configure.cache_bytes());
    checker_.emplace(CreateOptMachine(llvm::Triple(llvm::sys::getProcessTriple()), Cc1Args({})),
                     plugins_);
  }

  void Load(const proto::Load& load, proto::Response& response) {
    const Cc1Args cc1(FromProto(load.cc1_args()));
    UseLlvmOptions(cc1.llvm_options());
    proto::Loaded& loaded = *response.mutable_loaded();
    std::vector<std::string> opt_args = OptArgs(cc1);
    if (load.prepare()) {
      PreparedIr prepared =
          PrepareIr(load.ir(), load.name(), cc1, static_cast<plan::Goal>(load.goal()));
      loaded.set_bitcode(std::move(prepared.bitcode));
      ToProto(prepared.notes, loaded.mutable_notes());
      base::Append(opt_args, prepared.opt_args);
    }
    const std::string& bitcode = load.prepare() ? loaded.bitcode() : load.ir();
    const LiveModule module({bitcode}, ProgramDigest(bitcode, load.cc1_args()));
    CheckInstructionLimit(module.state().instructions, load.name());
    if (load.has_kernel()) {
      loaded.set_signature_mismatch(SignatureMismatch(module.module(), FromProto(load.kernel())));
    }
    loaded.set_is_for_this_machine(IsForThisMachine(module.module()));
    loaded.set_has_inline_functions(HasInlineFunctions(module.module()));
    loaded.set_is_merged(IsLinked(module.module()));
    loaded.set_has_restrict(HasRestrict(module.module()));
    ToProto(opt_args, loaded.mutable_opt_args());
    ToProto(Externals(module.module()), loaded.mutable_externals());
    ToProto(module.state(), response.mutable_state());
  }

  void Open(uint64_t id, const proto::Open& open) {
    auto origin = std::make_shared<const Origin>(
        Snapshot{open.bitcode()}, ProgramDigest(open.bitcode(), open.cc1_args()),
        FromProto(open.options()), ToolsetFor(open), open.max_instructions(), open.closing());
    sessions_.try_emplace(id, std::move(origin), snapshots_);
  }

  std::shared_ptr<Toolset> ToolsetFor(const proto::Open& open) {
    const std::string triple =
        llvm::cantFail(llvm::getBitcodeTargetTriple({llvm::StringRef(open.bitcode()), "module"}));
    // A back end reads some options only once, so each set of them gets its own.
    const base::Digest key =
        ProgramDigest(ProgramDigest(triple, open.cc1_args()).Hex(), open.options());
    if (const auto found = toolsets_.find(key); found != toolsets_.end()) return found->second;
    if (toolsets_.size() == kToolsetsKept) toolsets_.clear();
    const Cc1Args cc1(FromProto(open.cc1_args()));
    std::vector<std::string> options = cc1.llvm_options();
    base::Append(options, FromProto(open.options()));
    UseLlvmOptions(options);
    return toolsets_[key] =
               std::make_shared<Toolset>(options,
                                         PassRunner(CreateOptMachine(llvm::Triple(triple), cc1),
                                                    plugins_, FromProto(open.options())),
                                         CreateClangMachine(cc1));
  }

  void Step(const proto::Step& step, HeldSession& session, proto::Response& response) {
    for (int i = 0; i < step.steps_size(); ++i) {
      if (i > 0) SendState(session);
      session.Apply(step.steps(i));
    }
    ToProto(session.live().state(), response.mutable_state());
    for (const int view : step.views()) {
      response.add_views(session.live().Read(static_cast<View>(view)));
    }
  }

  void SendState(HeldSession& session) {
    proto::Response response;
    ToProto(session.live().state(), response.mutable_state());
    channel_.Send(response);
  }

  Channel& channel_;
  std::vector<std::string> plugins_;
  std::optional<PassRunner> checker_;
  base::LruCache<Snapshot> snapshots_{0};
  std::unordered_map<base::Digest, std::shared_ptr<Toolset>, base::Digest::Hash> toolsets_;
  std::unordered_map<uint64_t, HeldSession> sessions_;
  Benches benches_;
};

}  // namespace

void Serve(Channel& channel) {
  Server server(channel);
  for (proto::Request request; channel.Receive(request);) server.Answer(request);
}

void SendFailure(Channel& channel, const Failure& failure, bool exiting) {
  proto::Response response;
  response.mutable_failure()->set_kind(static_cast<int>(failure.kind));
  response.mutable_failure()->set_message(failure.message);
  response.mutable_failure()->set_exiting(exiting);
  channel.Send(response);
}

}  // namespace passgym::service
