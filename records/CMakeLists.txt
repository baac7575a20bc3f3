passgym_library(passgym_records
  SOURCES answer_store.cc csv.cc database.cc html.cc plot.cc table.cc toml_field.cc
  PUBLIC passgym_support nlohmann_json::nlohmann_json
  PRIVATE SQLiteCpp tomlplusplus::tomlplusplus)
passgym_apart(toml_field.cc)
