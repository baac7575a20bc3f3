passgym_library(passgym_records
  SOURCES answer_store.cc csv.cc database.cc html.cc plot.cc table.cc
  PUBLIC passgym_support nlohmann_json::nlohmann_json
  PRIVATE SQLiteCpp)
