#include "service/listing/list_object.h"

#include <fcntl.h>
#include <unistd.h>

#include <format>

#include <llvm/ADT/ScopeExit.h>
#include <llvm/TargetParser/SubtargetFeature.h>

#include "base/errors.h"
#include "service/listing/block_figures.h"
#include "service/proto/listings.h"
#include "service/proto/wire.h"

namespace passgym::service {
namespace {

// One file of 32-bit Arm code may mix two instruction sets.
std::string FeaturesFor(const llvm::object::ObjectFile& file, bool is_thumb) {
  auto features = llvm::expectedToOptional(file.getFeatures()).value_or(llvm::SubtargetFeatures());
  if (file.makeTriple().isARM() || file.makeTriple().isThumb())
    features.AddFeature("thumb-mode", is_thumb);
  return features.getString();
}

}  // namespace

void ListObject(const proto::ListObject& request, proto::ObjectListing& reply) {
  auto file = llvm::object::ObjectFile::createObjectFile({request.object(), "object"});
  if (!file) {
    llvm::consumeError(file.takeError());
    throw base::InputError("the compiler's output is not machine code; is -flto among the flags?");
  }
  const llvm::Triple triple = (*file)->makeTriple();
  listing::Disassembler usual(triple, FeaturesFor(**file, false));
  listing::Disassembler thumb(triple, FeaturesFor(**file, true));
  const auto model = listing::ChooseModel(usual, FromProto(request.cpus()));
  const listing::ObjectFunctions functions(**file);
  reply.set_architecture(llvm::Triple::getArchTypeName(triple.getArch()).str());
  reply.set_cpu(model != nullptr ? model->getCPU().str() : "");
  reply.set_total(functions.all().size());

  // The analyser warns of every call and return, and cannot be told not to.
  const base::Fd errors(dup(STDERR_FILENO));
  dup2(base::Fd(open("/dev/null", O_WRONLY)).get(), STDERR_FILENO);
  const llvm::scope_exit restore([&] { dup2(errors.get(), STDERR_FILENO); });

  for (const listing::ObjectFunction& function :
       llvm::ArrayRef(functions.all()).drop_front(request.first()).take_front(request.count())) {
    FunctionListing entry{function.name, function.symbol, function.bytes};
    entry.problem = request.problem();
    listing::Disassembler& machine = function.is_thumb ? thumb : usual;
    std::vector<listing::Decoded> code;
    if (entry.problem.empty()) code = machine.List(function, functions, entry);
    // These formats give a symbol no size, so that it reaches to the next.
    if (!code.empty() && ((*file)->isCOFF() || (*file)->isMachO()))
      entry.bytes =
          static_cast<int64_t>(code.back().address + code.back().bytes - function.address);
    if (entry.problem.empty() && model != nullptr) {
      listing::Analyse(code, machine, *model, entry);
    } else if (entry.problem.empty() && !triple.isWasm()) {
      entry.problem =
          std::format("there is no default model for {}: give --cpu", reply.architecture());
    }
    ToProto(entry, reply.add_functions());
  }
}

}  // namespace passgym::service
