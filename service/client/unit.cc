#include "service/client/unit.h"

#include <format>

#include "base/text.h"
#include "plan/llvm_options.h"
#include "service/client/lto.h"
#include "service/proto/calls.h"
#include "service/proto/wire.h"
#include "unit.pb.h"

namespace passgym::service {
namespace {

// Only a linked program needs the newest. Others keep their bytes, whose digest is in result files.
constexpr uint32_t kFormatVersion = 3;
constexpr uint32_t kFormatVersionWithNoLink = 2;

}  // namespace

size_t Unit::HeapBytes() const {
  size_t bytes = sizeof(Unit) + bitcode.size() + baseline.size() + baseline_passes.size();
  if (program.kernel) {
    for (const Argument& argument : program.kernel->arguments) {
      bytes += sizeof argument + (argument.content ? argument.content->size() : 0);
    }
  }
  if (program.main) {
    for (const auto* list : {&program.main->cases, &program.main->check_cases}) {
      for (const Invocation& invocation : *list) bytes += invocation.input.size();
    }
  }
  if (program.text) bytes += program.text->size();
  if (link) bytes += base::HeapBytes(link->objects) + link->stock.size();
  for (const auto* list :
       {&program.flags, &clang_flags, &cc1_args, &opt_args, &externals, &files}) {
    bytes += base::HeapBytes(*list);
  }
  return bytes;
}

std::vector<std::string> Unit::LlvmOptions() const { return plan::LlvmOptionsIn(cc1_args); }

std::optional<RemarkPatterns> Unit::Remarks() const {
  RemarkPatterns patterns;
  bool is_given = false;
  for (const std::string& flag : program.flags) {
    const size_t sign = flag.find('=');
    for (const auto& [name, pattern] : {std::pair("-Rpass", &patterns.passed),
                                        {"-Rpass-missed", &patterns.missed},
                                        {"-Rpass-analysis", &patterns.analysis}}) {
      if (flag.substr(0, sign) != name) continue;
      *pattern = sign == flag.npos ? ".*" : flag.substr(sign + 1);
      is_given = true;
    }
  }
  return is_given ? std::optional(patterns) : std::nullopt;
}

std::string_view Unit::ReferenceLevel() const {
  std::string_view given;
  for (const std::string& flag : program.flags) {
    if (flag.starts_with("-O")) given = flag;
  }
  return plan::ReferenceLevel(given, goal);
}

// Bitcode holds the text of llvm.ident as it is.
bool Unit::IsFromRustc() const {
  return program.IsIr() && !link && bitcode.find("rustc version ") != bitcode.npos;
}

bool Unit::IsPositionIndependent() const {
  return std::ranges::count(opt_args, "-relocation-model=static") == 0;
}

bool Unit::IsSameAs(const Unit& other) const {
  return this == &other || (start.key == other.start.key && Serialize() == other.Serialize());
}

std::string Unit::SourceDigest() const {
  Unit portable{.program = program, .bitcode = bitcode};
  if (portable.program.main) portable.program.main->directory.clear();
  const base::Digest digest = base::Digest::Of(portable.Serialize());
  // The stock file stands for the inputs that are not in the bitcode.
  return (link ? digest.Then(link->stock) : digest).Hex();
}

std::string Unit::Serialize() const {
  proto::Unit stored;
  stored.set_format_version(link ? kFormatVersion : kFormatVersionWithNoLink);
  stored.set_name(program.name);
  stored.set_language(static_cast<int>(program.language));
  if (program.text) stored.set_text(*program.text);
  ToProto(program.flags, stored.mutable_flags());
  stored.set_bitcode(bitcode);
  stored.set_baseline(baseline);
  ToProto(clang_flags, stored.mutable_clang_flags());
  ToProto(cc1_args, stored.mutable_cc1_args());
  ToProto(opt_args, stored.mutable_opt_args());
  ToProto(notes, stored.mutable_notes());
  stored.set_has_byte_order_mark(has_byte_order_mark);
  stored.set_goal(static_cast<int>(goal));
  stored.set_baseline_passes(baseline_passes);
  stored.set_manifest(program.manifest);
  ToProto(program.more_sources, stored.mutable_more_sources());
  if (program.kernel) ToProto(*program.kernel, stored.mutable_kernel());
  if (program.main) ToProto(*program.main, stored.mutable_main());
  ToProto(program.link_flags, stored.mutable_link_flags());
  if (link) {
    proto::Unit::Link& stored_link = *stored.mutable_link();
    ToProto(link->objects, stored_link.mutable_objects());
    stored_link.set_directory(link->directory);
    stored_link.set_stock(link->stock);
  }
  return stored.SerializeAsString();
}

Unit Unit::Parse(std::string_view bytes) {
  proto::Unit stored;
  if (!stored.ParseFromString(std::string(bytes)))
    throw base::InputError("the stored program is corrupt");
  if (stored.format_version() < 1 || stored.format_version() > kFormatVersion) {
    throw base::InputError(
        std::format("the stored program has format version {}; this passgym reads 1 to {}",
                    stored.format_version(), kFormatVersion));
  }
  Program program{.name = stored.name(),
                  .language = FromProto(stored.language(), Language::kLinkerInput),
                  .flags = FromProto(stored.flags()),
                  .manifest = stored.manifest(),
                  .more_sources = FromProto(stored.more_sources()),
                  .link_flags = FromProto(stored.link_flags())};
  if (stored.has_kernel()) program.kernel = FromProto(stored.kernel());
  if (stored.has_main()) program.main = FromProto(stored.main());
  if (stored.format_version() == 1) stored.set_baseline_passes(stored.baseline());
  if (stored.has_text()) program.text = stored.text();
  if (program.IsLinked() != stored.has_link())
    throw base::InputError("the stored program is corrupt");
  std::shared_ptr<const Link> link;
  if (stored.has_link()) {
    link = std::make_shared<Link>(FromProto(stored.link().objects()), stored.link().directory(),
                                  stored.link().stock(), LinkKey(program, stored.link().stock()));
  }
  return {.program = std::move(program),
          .goal = FromProto(stored.goal(), plan::Goal::kSpeed),
          .bitcode = stored.bitcode(),
          .baseline = stored.baseline(),
          .baseline_passes = stored.baseline_passes(),
          .clang_flags = FromProto(stored.clang_flags()),
          .cc1_args = FromProto(stored.cc1_args()),
          .opt_args = FromProto(stored.opt_args()),
          .notes = FromProto(stored.notes()),
          .has_byte_order_mark = stored.has_byte_order_mark(),
          .link = std::move(link)};
}

}  // namespace passgym::service
