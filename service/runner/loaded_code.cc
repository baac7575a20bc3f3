#include "service/runner/loaded_code.h"

#include <dlfcn.h>

#include <array>
#include <cstdlib>
#include <format>
#include <map>
#include <optional>
#include <span>

#include <llvm/ExecutionEngine/RTDyldMemoryManager.h>
#include <llvm/ExecutionEngine/RuntimeDyld.h>
#include <llvm/Object/ELFObjectFile.h>

#include "base/files.h"
#include "service/api/failure.h"
#include "service/runner/mapping.h"

extern "C" void* __dso_handle;  // NOLINT(clang-diagnostic-reserved-identifier)

namespace passgym::service {
namespace {

// Code that is not position-independent needs addresses below 2 GiB.
constexpr uintptr_t kLowestAddress = 1 << 28;
constexpr uintptr_t kAddressRange = 1 << 30;

// Thread-local variables must lie at a fixed distance from the thread pointer.
alignas(64) thread_local std::array<uint8_t, 1 << 20> thread_area;
size_t thread_area_used = 0;

[[noreturn]] void CannotLink(const std::string& why) {
  throw CompilerFailure({Failure::Kind::kFatalError, why});
}

}  // namespace

std::vector<Variable> ExternalVariables(std::string_view object) {
  const auto file = llvm::cantFail(
      llvm::object::ObjectFile::createObjectFile({llvm::StringRef(object), "object"}));
  std::vector<Variable> variables;
  for (const llvm::object::ELFSymbolRef symbol : file->symbols()) {
    const auto section = llvm::cantFail(symbol.getSection());
    if (symbol.getELFType() != llvm::ELF::STT_OBJECT ||
        symbol.getBinding() != llvm::ELF::STB_GLOBAL || section == file->section_end() ||
        (llvm::object::ELFSectionRef(*section).getFlags() & llvm::ELF::SHF_WRITE) == 0) {
      continue;
    }
    variables.push_back({llvm::cantFail(symbol.getName()).str(), symbol.getSize()});
  }
  return variables;
}

class LoadedCode::Linker : public llvm::RTDyldMemoryManager {
 public:
  Linker(size_t offset, void* libraries, uintptr_t address)
      : libraries_(libraries), address_(address), next_code_(offset) {}

  void Link(std::string_view object) {
    auto file = llvm::object::ObjectFile::createObjectFile({llvm::StringRef(object), "object"});
    if (!file) CannotLink(llvm::toString(file.takeError()));
    dyld_.loadObject(**file);
    if (!dyld_.hasError()) dyld_.finalizeWithMemoryManagerLocking();
    if (!missing_.empty()) CannotLink("nothing defines " + missing_);
    if (dyld_.hasError()) CannotLink(dyld_.getErrorString().str());
  }

  void* Find(const std::string& symbol) const { return dyld_.getSymbolLocalAddress(symbol); }

  // Calls the functions in the sections of this name, those with a priority first.
  void CallAll(llvm::StringRef section) const {
    for (const bool has_priority : {true, false}) {
      for (const auto& [name, functions] : tables_) {
        if (!name.starts_with(section) || (name != section) != has_priority) continue;
        for (const auto function : functions) function();
      }
    }
  }

 private:
  using Function = void (*)();

  bool needsToReserveAllocationSpace() override { return true; }

  void reserveAllocationSpace(uintptr_t code, llvm::Align code_alignment, uintptr_t constants,
                              llvm::Align constant_alignment, uintptr_t variables,
                              llvm::Align variable_alignment) override {
    // A store to a page of running code is slow, so the data has pages of its own.
    code_bytes_ = next_data_ = WholePages(next_code_ + code + code_alignment.value());
    const size_t data =
        constants + constant_alignment.value() + variables + variable_alignment.value();
    memory_.emplace(code_bytes_ + WholePages(data), PROT_READ | PROT_WRITE, MAP_PRIVATE,
                    reinterpret_cast<void*>(address_));  // NOLINT(performance-no-int-to-ptr)
  }

  uint8_t* Take(size_t& next, size_t bytes, size_t alignment) {
    const auto base = reinterpret_cast<uintptr_t>(memory_->data());
    const size_t start = RoundUp(base + next, std::max<size_t>(alignment, 1)) - base;
    next = start + bytes;
    return reinterpret_cast<uint8_t*>(memory_->data() + start);
  }

  uint8_t* allocateCodeSection(uintptr_t bytes, unsigned alignment, unsigned /*id*/,
                               llvm::StringRef /*name*/) override {
    return Take(next_code_, bytes, alignment);
  }

  uint8_t* allocateDataSection(uintptr_t bytes, unsigned alignment, unsigned /*id*/,
                               llvm::StringRef name, bool /*is_read_only*/) override {
    uint8_t* start = Take(next_data_, bytes, alignment);
    if (name.starts_with(".init_array") || name.starts_with(".fini_array")) {
      tables_.emplace(name,
                      std::span(reinterpret_cast<Function*>(start), bytes / sizeof(Function)));
    }
    return start;
  }

  TLSSection allocateTLSSection(uintptr_t bytes, unsigned alignment, unsigned /*id*/,
                                llvm::StringRef /*name*/) override {
    const size_t start = RoundUp(thread_area_used, std::max(alignment, 1U));
    if (start + bytes > thread_area.size()) llvm::report_fatal_error("too much thread-local data");
    thread_area_used = start + bytes;
    uint8_t* place = &thread_area.at(start);
    return {place, place - static_cast<uint8_t*>(__builtin_thread_pointer())};
  }

  uint64_t getSymbolAddress(const std::string& name) override {
    // The C library keeps these two out of its shared object.
    if (name == "atexit") return reinterpret_cast<uint64_t>(&atexit);
    if (name == "__dso_handle") return reinterpret_cast<uint64_t>(&__dso_handle);
    void* address = libraries_ != nullptr ? dlsym(libraries_, name.c_str()) : nullptr;
    if (address == nullptr) address = dlsym(RTLD_DEFAULT, name.c_str());
    if (address != nullptr) return reinterpret_cast<uint64_t>(address);
    missing_ = name;
    return reinterpret_cast<uint64_t>(&abort);
  }

  // Weak definitions in the object are its own, whatever the process has.
  llvm::JITSymbol findSymbolInLogicalDylib(const std::string& /*name*/) override { return nullptr; }

  bool finalizeMemory(std::string* /*error*/) override {
    memory_->Protect(0, code_bytes_, PROT_READ | PROT_EXEC);
    __builtin___clear_cache(memory_->data(), memory_->data() + code_bytes_);
    return false;
  }

  void* libraries_;
  uintptr_t address_;
  size_t next_code_;
  size_t code_bytes_ = 0;
  size_t next_data_ = 0;
  std::optional<Mapping> memory_;
  std::multimap<std::string, std::span<Function>> tables_;
  std::string missing_;
  llvm::RuntimeDyld dyld_{*this, *this};
};

LoadedCode::LoadedCode(std::string_view object, size_t offset, void* libraries, base::Rng& rng)
    : linker_(
          new Linker(offset, libraries, kLowestAddress + WholePages(rng.Below(kAddressRange)))) {
  linker_->Link(object);
  linker_->CallAll(".init_array");
}

void* LoadedCode::Find(const std::string& symbol) const {
  void* address = linker_->Find(symbol);
  if (address == nullptr) CannotLink("the object does not define " + symbol);
  return address;
}

void LoadedCode::RunDestructors() const { linker_->CallAll(".fini_array"); }

void* OpenLibraries(std::string_view library) {
  if (library.empty()) return nullptr;
  const base::Fd file = base::MemoryFile(library);
  void* handle = dlopen(std::format("/proc/self/fd/{}", file.get()).c_str(), RTLD_LAZY);
  if (handle == nullptr) CannotLink(dlerror());
  return handle;
}

}  // namespace passgym::service
