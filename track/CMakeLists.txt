passgym_library(passgym_track
  SOURCES constants.cc git.cc header.cc matrix.cc names.cc product.cc record.cc salvage.cc timing.cc
          wrapped_header.cc wrappers.cc
          build.cc check.cc diff.cc history.cc metrics.cc opcodes.cc overview.cc report.cc
          requirements.cc rivals.cc store.cc
          store_saving.cc survey.cc
  PUBLIC passgym_env passgym_records)
