passgym_library(passgym_cluster
  SOURCES cluster.cc parcel.cc tune_task.cc
  PUBLIC passgym_models nlohmann_json::nlohmann_json)
