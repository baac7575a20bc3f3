cmake_minimum_required(VERSION 3.20)
project(calculator C CXX)

add_executable(calculator src/main.cpp src/parser.cpp src/scanner.c)
target_compile_features(calculator PRIVATE cxx_std_17)

enable_testing()
add_test(NAME arithmetic COMMAND calculator "x = 2 + 3 * 4" "(x - 4) / -0.5")
add_test(NAME mistake COMMAND calculator "1 + y")
set_tests_properties(arithmetic PROPERTIES PASS_REGULAR_EXPRESSION "^14\n-20\n$")
set_tests_properties(mistake PROPERTIES PASS_REGULAR_EXPRESSION "y has no value")
