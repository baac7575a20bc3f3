// Compiles a file with the pretrained size policy: shrink SOURCE OBJECT
#include <passgym/passgym.h>

#include <exception>
#include <iostream>

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::cerr << "usage: shrink SOURCE OBJECT\n";
    return 2;
  }
  const passgym::embed::Advisor advisor("size");
  passgym::embed::Request request;
  request.program = argv[1];
  request.output = argv[2];
  const passgym::embed::Suggestion found = advisor.Suggest(request);
  std::cout << found.baseline << " bytes with clang -Oz, " << found.cost << " with the policy\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
