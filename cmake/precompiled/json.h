// What most sources that write reports parse.
#pragma once

#include <nlohmann/json.hpp>

#include "cmake/precompiled/standard.h"
