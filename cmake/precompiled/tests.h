// What every test parses.
#pragma once

#include <gmock/gmock.h>

#include "cmake/precompiled/standard.h"
