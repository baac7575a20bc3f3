#pragma once

#include <map>
#include <string>

using Variables = std::map<std::string, double>;

// An expression, or NAME = EXPRESSION. Throws std::runtime_error.
double Evaluate(const char* line, Variables& variables);
