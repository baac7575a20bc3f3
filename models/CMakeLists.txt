set(generated_dir ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated_dir})
protobuf_generate(
  PROTOS policy.proto APPEND_PATH PROTOC_OUT_DIR ${generated_dir} OUT_VAR generated_sources)
set_property(SOURCE ${generated_sources} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
add_custom_target(passgym_policy_sources DEPENDS ${generated_sources})

# What the plugin links. So it has no Protocol Buffers, and is built without sanitizers.
passgym_library(passgym_predictor
  SOURCES code_features.cc exact_network.cc network.cc prediction.cc predictor.cc predictor_file.cc
  PUBLIC passgym_plan Eigen3::Eigen)
target_compile_options(passgym_predictor PRIVATE -fno-sanitize=all)

passgym_library(passgym_models
  SOURCES attempts.cc neighbours.cc policy_file.cc policy_message.cc
          ${generated_sources}
  PUBLIC passgym_base passgym_predictor
  PRIVATE protobuf::libprotobuf-lite)
add_dependencies(passgym_models passgym_policy_sources)
target_include_directories(passgym_models SYSTEM PRIVATE ${generated_dir})

file(GLOB pretrained CONFIGURE_DEPENDS pretrained/*.policy pretrained/*.json)
foreach(file IN LISTS pretrained)
  cmake_path(GET file FILENAME name)
  configure_file(${file} ${PROJECT_BINARY_DIR}/share/passgym/${name} COPYONLY)
endforeach()
