#include "service/cycles/branch_odds.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/IR/ProfDataUtils.h>

namespace passgym::cycles {
namespace {

constexpr double kEqualOdds = 1.0 / 16;
constexpr double kFatalOdds = 1.0 / 1024;  // Of a path that aborts or throws.
constexpr int kMaxConditionDepth = 8;

// The range of a masked value or a remainder, over which it is taken to be uniform.
std::optional<llvm::ConstantRange> SmallRange(const llvm::Value* value) {
  if (!value->getType()->isIntegerTy()) return std::nullopt;
  llvm::ConstantRange range = llvm::computeConstantRange(value, /*ForSigned=*/false);
  if (range.isFullSet() || range.isEmptySet() || range.isSizeLargerThan(256)) return std::nullopt;
  return range;
}

double SizeOf(const llvm::ConstantRange& range) {
  return (range.getUpper() - range.getLower()).roundToDouble();
}

double ComparisonOdds(const llvm::CmpInst& compare) {
  const auto* bound = llvm::dyn_cast<llvm::ConstantInt>(compare.getOperand(1));
  if (const auto range = bound != nullptr ? SmallRange(compare.getOperand(0)) : std::nullopt) {
    const auto holds =
        llvm::ConstantRange::makeExactICmpRegion(compare.getPredicate(), bound->getValue());
    if (const auto both = range->exactIntersectWith(holds)) return SizeOf(*both) / SizeOf(*range);
  }
  switch (compare.getPredicate()) {
    case llvm::CmpInst::ICMP_EQ:
    case llvm::CmpInst::FCMP_OEQ:
    case llvm::CmpInst::FCMP_UEQ:
      return kEqualOdds;
    case llvm::CmpInst::ICMP_NE:
    case llvm::CmpInst::FCMP_ONE:
    case llvm::CmpInst::FCMP_UNE:
      return 1 - kEqualOdds;
    case llvm::CmpInst::FCMP_UNO:
      return kFatalOdds;
    case llvm::CmpInst::FCMP_ORD:
      return 1 - kFatalOdds;
    default:
      return 0.5;
  }
}

// Parts count as independent, so one branch on `a && b` has the odds of two in a row.
double TruthOdds(llvm::Value* condition, const KnownValues& values, int depth = 0) {
  using namespace llvm::PatternMatch;
  if (const llvm::ConstantInt* known = values.GetInteger(condition)) return known->isOne() ? 1 : 0;
  if (depth == kMaxConditionDepth) return 0.5;
  const auto odds = [&](llvm::Value* part) { return TruthOdds(part, values, depth + 1); };
  llvm::Value* a = nullptr;
  llvm::Value* b = nullptr;
  if (match(condition, m_Freeze(m_Value(a)))) return odds(a);
  if (match(condition, m_Not(m_Value(a)))) return 1 - odds(a);
  if (match(condition, m_LogicalAnd(m_Value(a), m_Value(b)))) return odds(a) * odds(b);
  if (match(condition, m_LogicalOr(m_Value(a), m_Value(b)))) {
    return 1 - (1 - odds(a)) * (1 - odds(b));
  }
  if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(condition)) {
    // Unoptimised code merges the last test of `a && b` with a constant, which would be known.
    const auto is_test = [](const llvm::Value* value) { return llvm::isa<llvm::CmpInst>(value); };
    const auto* test = llvm::find_if(phi->incoming_values(), is_test);
    if (test != phi->incoming_values().end()) return odds(*test);
  }
  const auto* compare = llvm::dyn_cast<llvm::CmpInst>(condition);
  return compare != nullptr ? ComparisonOdds(*compare) : 0.5;
}

// In proportion.
llvm::SmallVector<double, 2> Guess(const llvm::Instruction& terminator, const KnownValues& values) {
  llvm::SmallVector<uint32_t> hint;
  if (llvm::extractBranchWeights(terminator, hint) &&
      hint.size() == terminator.getNumSuccessors()) {
    llvm::SmallVector<double, 2> odds;
    for (const uint32_t weight : hint) odds.push_back(std::max(weight, 1U));
    return odds;
  }
  llvm::SmallVector<double, 2> odds(terminator.getNumSuccessors(), 1);
  if (const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&terminator)) {
    const auto range = SmallRange(choice->getCondition());
    const double outcomes = range ? SizeOf(*range) : 1 / kEqualOdds;
    odds[0] = std::max(outcomes - choice->getNumCases(), range ? kFatalOdds : 1);
  } else if (llvm::Value* condition = ConditionOf(terminator)) {
    odds[0] = TruthOdds(condition, values);
    odds[1] = 1 - odds[0];
  }
  for (unsigned i = 0; i < odds.size(); ++i) {
    if (llvm::isa<llvm::UnreachableInst>(terminator.getSuccessor(i)->getTerminator())) {
      odds[i] *= kFatalOdds;
    }
  }
  return odds;
}

}  // namespace

llvm::Value* ConditionOf(const llvm::Instruction& terminator) {
  if (const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&terminator)) {
    return branch->isConditional() ? branch->getCondition() : nullptr;
  }
  const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&terminator);
  return choice != nullptr ? choice->getCondition() : nullptr;
}

BranchOdds OddsOf(const llvm::Instruction& terminator, const KnownValues& values) {
  BranchOdds odds;
  odds.successors.resize(terminator.getNumSuccessors());
  if (odds.successors.empty()) return odds;
  llvm::Value* condition = ConditionOf(terminator);
  const llvm::ConstantInt* known = condition != nullptr ? values.GetInteger(condition) : nullptr;
  if (odds.successors.size() == 1 || llvm::isa<llvm::InvokeInst>(terminator)) {
    odds.successors[0] = 1;
  } else if (known == nullptr) {
    odds = {.successors = Guess(terminator, values), .is_guess = true};
    const double sum = std::accumulate(odds.successors.begin(), odds.successors.end(), 0.0);
    for (double& share : odds.successors) share /= sum;
  } else if (const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&terminator)) {
    odds.successors[choice->findCaseValue(known)->getSuccessorIndex()] = 1;
  } else {
    odds.successors[known->isOne() ? 0 : 1] = 1;
  }
  return odds;
}

}  // namespace passgym::cycles
