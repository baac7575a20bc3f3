// Tests use the names of all folders but plan/ without their namespaces.
#pragma once

namespace passgym::base {}
namespace passgym::cli {}
namespace passgym::datasets {}
namespace passgym::driver {}
namespace passgym::env {}
namespace passgym::models {}
namespace passgym::report {}
namespace passgym::search {}
namespace passgym::service {}
namespace passgym::training {}

namespace passgym::test {

using namespace base;
using namespace cli;
using namespace datasets;
using namespace driver;
using namespace env;
using namespace models;
using namespace report;
using namespace search;
using namespace service;
using namespace training;

}  // namespace passgym::test
