#include "service/listing/linked_functions.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/DataExtractor.h>

#include "base/errors.h"

namespace passgym::listing {
namespace {

// Thumb code has the lowest bit of its address set in some places and not in others.
uint64_t WithoutThumbBit(uint64_t address, const llvm::object::ObjectFile& file) {
  return file.makeTriple().isARM() ? address & ~uint64_t{1} : address;
}

std::map<uint64_t, int64_t> FramesByAddress(const llvm::object::ObjectFile& file) {
  std::map<uint64_t, int64_t> frames;
  for (const llvm::object::SectionRef& section : file.sections()) {
    if (llvm::expectedToOptional(section.getName()) != ".stack_sizes") continue;
    const llvm::DataExtractor entries(llvm::expectedToOptional(section.getContents()).value_or(""),
                                      file.isLittleEndian(), file.getBytesInAddress());
    llvm::DataExtractor::Cursor at(0);
    while (at && !entries.eof(at)) {
      const uint64_t address = WithoutThumbBit(entries.getAddress(at), file);
      frames[address] = static_cast<int64_t>(entries.getULEB128(at));
    }
    llvm::consumeError(at.takeError());
  }
  return frames;
}

// The linker, the passes and the outliners number their functions anew in each link.
std::string NameInSource(llvm::StringRef symbol) {
  if (symbol.starts_with("OUTLINED_FUNCTION_") || symbol.starts_with("outlined."))
    return "(outlined code)";
  return llvm::demangle(symbol.substr(0, symbol.find('.', 1)));
}

}  // namespace

service::LinkedFunctions FunctionsOfLinkedFile(std::string_view content) {
  auto file = llvm::object::ObjectFile::createELFObjectFile({llvm::StringRef(content), "linked"});
  if (!file) throw base::InputError("not an ELF file: " + llvm::toString(file.takeError()));
  std::map<uint64_t, int64_t> frames = FramesByAddress(**file);
  service::LinkedFunctions functions;
  for (const llvm::object::ELFSymbolRef symbol : (*file)->symbols()) {
    if (symbol.getELFType() != llvm::ELF::STT_FUNC || symbol.getSize() == 0) continue;
    const uint64_t address = llvm::expectedToOptional(symbol.getAddress()).value_or(0);
    service::LinkedFunction& function =
        functions[NameInSource(llvm::expectedToOptional(symbol.getName()).value_or(""))];
    function.bytes += static_cast<int64_t>(symbol.getSize());
    function.frame = std::max(function.frame, frames[WithoutThumbBit(address, **file)]);
  }
  return functions;
}

}  // namespace passgym::listing
