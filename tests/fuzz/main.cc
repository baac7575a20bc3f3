// passgym-fuzz READER FOLDER [LIBFUZZER FLAGS]: fuzzes one reader, and keeps its corpus in FOLDER.

#include <cstdint>
#include <cstdlib>
#include <iostream>

#include "base/files.h"
#include "base/text.h"
#include "tests/fuzz/readers.h"

namespace {

const passgym::test::FuzzedReader* chosen = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) try {
  using namespace passgym;
  if (*argc < 3) throw base::InputError("usage: passgym-fuzz READER FOLDER|FILE [LIBFUZZER FLAGS]");
  chosen = &base::FindByName(test::FuzzedReaders(), (*argv)[1], "reader");
  if (const std::filesystem::path corpus = (*argv)[2]; !std::filesystem::is_regular_file(corpus)) {
    std::filesystem::create_directories(corpus);
    for (const std::string& seed : chosen->seeds())
      base::WriteFileAtomically(corpus / base::Digest::Of(seed).Hex(), seed);
  }
  (*argv)[1] = (*argv)[0];
  ++*argv;
  --*argc;
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) try {
  chosen->read({data, data + size});
  return 0;
} catch (const passgym::base::InputError&) {
  return 0;
}
