#include "service/client/unit.h"

#include <format>

#include "service/proto/wire.h"
#include "service/support/text.h"
#include "unit.pb.h"

namespace passgym {
namespace {

constexpr uint32_t kFormatVersion = 1;

}  // namespace

size_t Unit::HeapBytes() const {
  size_t bytes = sizeof(Unit) + bitcode.size() + baseline.size();
  if (program.text) bytes += program.text->size();
  for (const auto* list : {&program.flags, &clang_flags, &cc1_args, &opt_args, &externals}) {
    bytes += passgym::HeapBytes(*list);
  }
  return bytes;
}

std::string Unit::Serialize() const {
  proto::Unit stored;
  stored.set_format_version(kFormatVersion);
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
  return stored.SerializeAsString();
}

Unit Unit::Parse(std::string_view bytes) {
  proto::Unit stored;
  if (!stored.ParseFromString(bytes)) throw InputError("the stored program is corrupt");
  if (stored.format_version() != kFormatVersion) {
    throw InputError(std::format("the stored program has format version {}; this passgym reads {}",
                                 stored.format_version(), kFormatVersion));
  }
  Program program{.name = stored.name(),
                  .language = static_cast<Language>(stored.language()),
                  .flags = FromProto(stored.flags())};
  if (stored.has_text()) program.text = stored.text();
  return {.program = std::move(program),
          .bitcode = stored.bitcode(),
          .baseline = stored.baseline(),
          .clang_flags = FromProto(stored.clang_flags()),
          .cc1_args = FromProto(stored.cc1_args()),
          .opt_args = FromProto(stored.opt_args()),
          .notes = FromProto(stored.notes()),
          .has_byte_order_mark = stored.has_byte_order_mark()};
}

}  // namespace passgym
