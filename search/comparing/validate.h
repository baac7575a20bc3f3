// Replays every result in a file, with no search, and checks what the file claims.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace passgym::search {

struct ValidateOptions {
  std::filesystem::path file;  // A store, or its CSV or JSON.
  int jobs = 1;                // Programs at a time.
  bool trust = false;          // Lets through what trust.h objects to.
  // Called by one thread at a time.
  std::function<void(double fraction_done)> on_progress = [](double) {};
};

struct Validation {
  size_t results = 0;
  size_t run_and_compared = 0;
  std::vector<std::string> false_claims;  // And those that could not be replayed.
  std::vector<std::string> notes;
};

// Throws InputError if the file cannot be read, is not trusted, or has no result.
Validation Validate(const ValidateOptions& options);

}  // namespace passgym::search
