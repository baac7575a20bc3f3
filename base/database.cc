#include "base/database.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <format>
#include <optional>
#include <utility>

#include "base/json_text.h"
#include "base/text.h"

namespace passgym::base {
namespace {

namespace fs = std::filesystem;

constexpr int kBusyMilliseconds = 60'000;

void Bind(SQLite::Statement& statement, int place, const nlohmann::ordered_json& value) {
  if (value.is_null()) {
    statement.bind(place);
  } else if (value.is_boolean()) {
    statement.bind(place, static_cast<int>(value.get<bool>()));
  } else if (value.is_number_integer()) {
    statement.bind(place, value.get<int64_t>());
  } else if (value.is_number()) {
    statement.bind(place, value.get<double>());
  } else {
    statement.bind(place, value.is_string() ? value.get<std::string>() : JsonText(value));
  }
}

nlohmann::json ValueOf(const SQLite::Column& column) {
  if (column.isNull()) return nullptr;
  if (column.isInteger()) return column.getInt64();
  if (column.isFloat()) return column.getDouble();
  return column.getString();
}

// From the header of an SQLite file, which stays untouched. It is read through SQLite, since
// closing a descriptor of our own would drop the locks of this process's connections to the file.
std::optional<int> ApplicationId(const fs::path& path) {
  constexpr std::string_view kMagic = "SQLite format 3";
  constexpr size_t kIdOffset = 68;
  if (!fs::is_regular_file(path)) return std::nullopt;
  const SQLite::Database idle(fs::absolute(path).string(), SQLite::OPEN_READONLY);
  sqlite3_file* file = nullptr;
  sqlite3_file_control(idle.getHandle(), "main", SQLITE_FCNTL_FILE_POINTER,
                       static_cast<void*>(&file));
  std::array<uint8_t, kIdOffset + 4> header{};
  if (file->pMethods->xRead(file, header.data(), header.size(), 0) != SQLITE_OK ||
      !std::equal(kMagic.begin(), kMagic.end(), header.begin()))
    return std::nullopt;
  uint32_t id = 0;
  for (const uint8_t byte : std::span(header).subspan(kIdOffset)) id = id << 8 | byte;
  return static_cast<int>(id);
}

}  // namespace

Database::Database(const fs::path& path, const Schema& schema, Opening opening) : path_(path) {
  if (!path.empty() && !fs::is_regular_file(path) && (opening == kExisting || fs::exists(path))) {
    throw InputError(path.string() +
                     (fs::exists(path) ? ": not a regular file" : ": no such file"));
  }
  size_t version = 0;
  Guarded([&] {
    // Opening another program's database would settle the log that it has left unfinished.
    const std::string real = fs::weakly_canonical(path);
    if ((fs::exists(real + "-wal") || fs::exists(real + "-journal")) &&
        ApplicationId(path).value_or(schema.application_id) != schema.application_id)
      throw InputError(std::format("{}: not {}", path.string(), schema.description));
    // SQLite gives some relative names a meaning of their own.
    connection_ = std::make_unique<SQLite::Database>(
        path.empty() ? ":memory:" : fs::absolute(path).string(),
        SQLite::OPEN_READWRITE | (opening == kExisting ? 0 : SQLite::OPEN_CREATE),
        kBusyMilliseconds);
    const SQLite::Transaction reading(*connection_);
    version = Version(schema);
  });
  if (version == 0 && opening == kExisting) throw InputError(path.string() + ": the file is empty");
  if (version == schema.upgrades.size()) return;
  Transact([&] {
    // Another process may have got here first.
    for (version = Version(schema); version < schema.upgrades.size(); ++version) {
      connection_->exec(std::string(schema.upgrades[version]));
    }
    connection_->exec(std::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                                  schema.application_id, version));
  });
}

Database::~Database() = default;

size_t Database::Version(const Schema& schema) {
  const int id = connection_->execAndGet("PRAGMA application_id").getInt();
  const int version = connection_->execAndGet("PRAGMA user_version").getInt();
  if (path_.empty() || fs::file_size(path_) == 0) return 0;
  if (id != schema.application_id || version < 1) {
    throw InputError(std::format("{}: not {}", path_.string(), schema.description));
  }
  if (std::cmp_greater(version, schema.upgrades.size())) {
    throw InputError(std::format("{}: has format version {}; this passgym reads up to {}",
                                 path_.string(), version, schema.upgrades.size()));
  }
  return version;
}

void Database::Guarded(const std::function<void()>& work) {
  const std::scoped_lock lock(mutex_);
  try {
    work();
  } catch (const SQLite::Exception& error) {
    const std::string message = std::format("{}: {}", path_.string(), error.what());
    const int code = error.getErrorCode();
    if (code == SQLITE_BUSY || code == SQLITE_FULL || code == SQLITE_IOERR) throw Error(message);
    throw InputError(message);
  }
}

void Database::Transact(const std::function<void()>& work) {
  Guarded([&] {
    SQLite::Transaction transaction(*connection_, SQLite::TransactionBehavior::IMMEDIATE);
    work();
    transaction.commit();
  });
}

void Database::Read(const std::function<void()>& work) {
  Guarded([&] {
    const SQLite::Transaction transaction(*connection_);
    work();
  });
}

void Database::Run(const std::string& sql, const std::vector<nlohmann::ordered_json>& values,
                   const std::function<void(SQLite::Statement&)>& visit) {
  Guarded([&] {
    std::unique_ptr<SQLite::Statement> statement = std::move(prepared_[sql]);
    if (statement == nullptr) statement = std::make_unique<SQLite::Statement>(*connection_, sql);
    for (int place = 0; const auto& value : values) Bind(*statement, ++place, value);
    while (statement->executeStep()) visit(*statement);
    statement->reset();
    statement->clearBindings();
    prepared_[sql] = std::move(statement);
  });
}

std::vector<nlohmann::json> Database::Query(const std::string& sql,
                                            const std::vector<nlohmann::ordered_json>& values) {
  std::vector<nlohmann::json> rows;
  Run(sql, values, [&](SQLite::Statement& statement) {
    nlohmann::json& row = rows.emplace_back();
    for (int i = 0; i < statement.getColumnCount(); ++i) {
      row[statement.getColumnName(i)] = ValueOf(statement.getColumn(i));
    }
  });
  return rows;
}

void Database::ForEach(const std::string& sql, const std::vector<nlohmann::ordered_json>& values,
                       const std::function<void(std::span<const nlohmann::json>)>& visit) {
  std::vector<nlohmann::json> row;
  Run(sql, values, [&](SQLite::Statement& statement) {
    row.resize(statement.getColumnCount());
    for (int i = 0; nlohmann::json& value : row) value = ValueOf(statement.getColumn(i++));
    visit(row);
  });
}

int64_t Database::Insert(std::string_view table, const nlohmann::ordered_json& row) {
  std::vector<std::string> columns;
  std::vector<nlohmann::ordered_json> values;
  for (const auto& [column, value] : row.items()) {
    columns.push_back(column);
    values.push_back(value);
  }
  const std::scoped_lock lock(mutex_);
  Query(std::format("INSERT INTO {} ({}) VALUES ({})", table, Join(columns, ", "),
                    Join(std::vector<std::string>(columns.size(), "?"), ", ")),
        values);
  return connection_->getLastInsertRowid();
}

bool IsDatabase(const fs::path& path) { return ApplicationId(path).has_value(); }

}  // namespace passgym::base
