#include "search/journal.h"

#include "base/errors.h"
#include "base/files.h"
#include "base/json_text.h"
#include "datasets/corpus/cache.h"

namespace passgym::search {
namespace {

// A line has a question's digest, a space, and the answer. A new format gets another folder.
constexpr const char* kJournalFolder = "searches/v1";
constexpr std::chrono::days kJournalLife{30};

}  // namespace

Journal::Journal(const base::Digest& search) {
  namespace fs = std::filesystem;
  try {
    path_ = fs::absolute(datasets::CacheDirectory() / kJournalFolder / search.Hex());
    base::MakeDirectories(path_.parent_path());
  } catch (const base::Error&) {
    return;
  }
  for (const fs::path& other : base::FilesBelow(path_.parent_path())) {
    if (std::error_code taken;
        fs::last_write_time(other, taken) < fs::file_time_type::clock::now() - kJournalLife)
      fs::remove(other, taken);
  }
  std::ifstream lines(path_);
  for (std::string line; std::getline(lines, line);) {
    const size_t space = line.find(' ');
    if (space != line.npos && nlohmann::json::accept(line.substr(space)))
      earlier_[line.substr(0, space)] = line.substr(space);
  }
  file_.open(path_, std::ios::app);
}

std::optional<nlohmann::json> Journal::Recall(const base::Digest& question) {
  if (!Has(question)) return std::nullopt;
  has_recalled_ = true;
  return nlohmann::json::parse(earlier_.at(question.Hex()));
}

void Journal::Add(const base::Digest& question, const nlohmann::json& answer) {
  // A kill may have cut the last line short.
  const std::string line = '\n' + question.Hex() + ' ' + base::JsonText(answer);
  const std::scoped_lock lock(mutex_);
  file_ << line << std::flush;
}

void Journal::Remove() {
  std::error_code absent;
  std::filesystem::remove(path_, absent);
}

}  // namespace passgym::search
