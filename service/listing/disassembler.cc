#include "service/listing/disassembler.h"

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <mutex>
#include <set>

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCExpr.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/Support/TargetSelect.h>

#include "base/text.h"
#include "service/compiler/target.h"

namespace passgym::listing {
namespace {

constexpr unsigned kIntelDialect = 1;
constexpr auto kPrefixes =
    std::to_array<std::string_view>({"lock", "rep", "repne", "notrack", "{vex}", "{evex}"});

const llvm::Target& TargetFor(const llvm::Triple& triple) {
  static std::once_flag registered;
  std::call_once(registered, llvm::InitializeAllDisassemblers);
  return service::FindTarget(triple);
}

std::vector<std::string> WordsOf(llvm::StringRef text) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(text, words, " \t\n");
  return {words.begin(), words.end()};
}

// Adds the prefixes ahead of it to `spellings`.
std::string OpcodeOf(const std::string& text, std::set<std::string>& spellings) {
  const std::vector<std::string> words = WordsOf(text);
  size_t at = 0;
  for (; at + 1 < words.size() && std::ranges::count(kPrefixes, words[at]) > 0; ++at)
    spellings.insert(words[at]);
  return words.empty() ? "" : words[at];
}

bool IsPadding(const std::string& text, const llvm::Triple& triple) {
  return text.starts_with("nop") || (triple.isX86() && text == "int3");
}

}  // namespace

Disassembler::Disassembler(const llvm::Triple& triple, const std::string& features)
    : triple_(triple),
      target_(TargetFor(triple)),
      registers_(target_.createMCRegInfo(triple)),
      syntax_(target_.createMCAsmInfo(*registers_, triple, {})),
      info_(target_.createMCInstrInfo()),
      analysis_(target_.createMCInstrAnalysis(info_.get())),
      cpu_(target_.createMCSubtargetInfo(triple, "", triple.isAArch64() ? "+all" : features)),
      context_(triple_, syntax_.get(), registers_.get(), cpu_.get()),
      decoder_(target_.createMCDisassembler(*cpu_, context_)) {
  if (decoder_ == nullptr) throw base::InputError("LLVM cannot disassemble " + triple.str());
}

std::unique_ptr<llvm::MCInstPrinter> Disassembler::Printer(unsigned dialect) const {
  return std::unique_ptr<llvm::MCInstPrinter>(
      target_.createMCInstPrinter(triple_, dialect, *syntax_, *info_, *registers_));
}

std::string Disassembler::Print(llvm::MCInstPrinter& printer,
                                const llvm::MCInst& instruction) const {
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::raw_null_ostream comments;
  if (triple_.isWasm()) printer.setCommentStream(comments);
  printer.printInst(&instruction, 0, "", *cpu_, stream);
  // The encoding of WebAssembly's select has no type, and the printer guesses one.
  if (triple_.isWasm() && text.find(".select") != std::string::npos) return "select";
  return base::Join(WordsOf(text), " ");
}

std::vector<Decoded> Disassembler::Decode(const ObjectFunction& function,
                                          const ObjectFunctions& object,
                                          std::string& problem) const {
  std::vector<Decoded> all;
  for (uint64_t offset = 0; offset < function.code.size();) {
    if (const auto end = object.EndOfData(function.section, function.address + offset)) {
      offset = *end - function.address;
      continue;
    }
    Decoded& next = all.emplace_back(Decoded{.address = function.address + offset});
    if (decoder_->getInstruction(next.instruction, next.bytes, function.code.drop_front(offset),
                                 next.address, llvm::nulls()) == llvm::MCDisassembler::Fail) {
      problem = std::format("LLVM knows no instruction like that at byte {}", offset);
      return {};
    }
    offset += next.bytes;
  }
  return all;
}

std::optional<uint64_t> Disassembler::Destination(const Decoded& decoded) const {
  const llvm::MCInst& jump = decoded.instruction;
  uint64_t address = 0;
  if (analysis_ == nullptr || (!analysis_->isBranch(jump) && !analysis_->isCall(jump)) ||
      !analysis_->evaluateBranch(jump, decoded.address, decoded.bytes, address))
    return std::nullopt;
  return address;
}

llvm::MCInst Disassembler::Towards(llvm::MCInst jump, const std::string& symbol) {
  for (const auto& [operand, kind] : llvm::zip(jump, info_->get(jump.getOpcode()).operands())) {
    if (kind.OperandType != llvm::MCOI::OPERAND_PCREL) continue;
    operand = llvm::MCOperand::createExpr(
        llvm::MCSymbolRefExpr::create(context_.getOrCreateSymbol(symbol), context_));
  }
  return jump;
}

std::vector<Decoded> Disassembler::List(const ObjectFunction& function,
                                        const ObjectFunctions& object,
                                        service::FunctionListing& listing) {
  const std::vector<Decoded> all = Decode(function, object, listing.problem);
  const auto relocated = [&](const Decoded& decoded) {
    return object.Relocated(function.section, decoded.address, decoded.bytes);
  };
  std::map<uint64_t, std::string> labels;
  for (const Decoded& decoded : all) {
    const std::optional<uint64_t> to = Destination(decoded);
    if (to && *to - function.address < function.code.size() && relocated(decoded) == nullptr)
      labels[*to];
  }
  for (int count = 0; auto& [address, label] : labels) label = std::format(".L{}", ++count);

  const auto printer = Printer(0);
  const auto intel = triple_.isX86() ? Printer(kIntelDialect) : nullptr;
  std::set<std::string> spellings;
  std::vector<Decoded> kept;
  for (const Decoded& decoded : all) {
    if (labels.contains(decoded.address)) listing.assembly += labels[decoded.address] + ":\n";
    const std::string* symbol = relocated(decoded);
    std::string text;
    if (const std::optional<uint64_t> to = Destination(decoded)) {
      if (symbol == nullptr)
        symbol = labels.contains(*to) ? &labels[*to] : object.StartingAt(function.section, *to);
      const bool is_named = symbol != nullptr && !symbol->empty();
      text = Print(*printer, Towards(decoded.instruction, is_named ? *symbol : "elsewhere"));
    } else {
      text = Print(*printer, decoded.instruction);
      if (symbol != nullptr && !symbol->empty())
        text += std::format("  {} {}", syntax_->getCommentString().str(), *symbol);
    }
    if (IsPadding(text, triple_)) continue;
    listing.assembly += "  " + text + "\n";
    listing.opcodes.push_back(OpcodeOf(text, spellings));
    if (intel != nullptr) spellings.insert(OpcodeOf(Print(*intel, decoded.instruction), spellings));
    kept.push_back(decoded);
  }
  for (const std::string& opcode : listing.opcodes) spellings.erase(opcode);
  listing.spellings.assign(spellings.begin(), spellings.end());
  return kept;
}

}  // namespace passgym::listing
