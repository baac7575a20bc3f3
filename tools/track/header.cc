#include "tools/track/header.h"

#include <algorithm>
#include <format>
#include <set>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "tools/track/names.h"

namespace passgym::track {
namespace {

namespace fs = std::filesystem;
using Node = nlohmann::json;

bool Contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

const Node& Children(const Node& node) {
  static const Node none = Node::array();
  return node.contains("inner") ? node["inner"] : none;
}

Declaration::Parameter ParameterOf(const Node& node, size_t position) {
  const std::string type = node["type"]["qualType"];
  const std::string plain = node["type"].value("desugaredQualType", type);
  const bool is_other =
      std::ranges::any_of(std::array{"*", "&", "(", "struct ", "union ", "float", "double"},
                          [&](const char* sign) { return Contains(plain, sign); });
  return {node.value("name", std::format("passgym_{}", position)), type, !is_other};
}

// A function's type, split around its list of parameters.
struct Signature {
  std::string result;
  std::string qualifiers;
};

Signature SplitType(const std::string& type) {
  // The list is the first parenthesis that is not part of the result's own type.
  size_t open = 0;
  int angles = 0;
  const auto past_group = [&](size_t at) {
    for (int depth = 1; depth > 0 && ++at < type.size();)
      depth += static_cast<int>(type[at] == '(') - static_cast<int>(type[at] == ')');
    return std::min(at + 1, type.size());
  };
  bool is_nested = false;
  for (; open < type.size(); ++open) {
    angles += static_cast<int>(type[open] == '<') - static_cast<int>(type[open] == '>');
    if (type[open] != '(' || angles > 0) continue;
    const std::string_view ahead = base::Trim(std::string_view(type).substr(0, open));
    if (ahead.ends_with("__attribute__") || ahead.ends_with("decltype") ||
        ahead.ends_with("typeof") || ahead.ends_with("_Atomic") || ahead.ends_with("_BitInt")) {
      open = past_group(open) - 1;
    } else if (type[open + 1] == '*' || type[open + 1] == '&') {
      is_nested = true;  // As in `void (*(int))(char)`.
    } else {
      break;
    }
  }
  const std::string after = type.substr(past_group(open));
  const std::string result(base::Trim(type.substr(0, open) + (is_nested ? after : "")));
  const bool is_deduced = result.starts_with("auto") || result.starts_with("decltype(auto)");
  return {is_deduced ? "" : result, is_nested ? "" : after.substr(0, after.find("->"))};
}

class TreeReader {
 public:
  TreeReader(const std::vector<std::string>& patterns, fs::path directory, bool is_cxx)
      : directory_(std::move(directory)), is_cxx_(is_cxx), near_patterns_(patterns) {
    std::ranges::copy_if(patterns, std::back_inserter(far_patterns_),
                         [](const std::string& each) { return each.find_first_of("*?[") != 0; });
  }

  // `scope` has the namespaces and the class that the node is in.
  void Visit(const Node& node, Declaration scope, bool is_visible) {
    FollowFile(node.value("loc", Node::object()));
    const std::string file = file_;
    for (const char* end : {"begin", "end"})
      FollowFile(node.value("range", Node::object()).value(end, Node::object()));

    const std::string kind = node.value("kind", "");
    is_visible = is_visible && !node.value("isImplicit", false);
    const bool is_template = kind == "FunctionTemplateDecl";
    if (is_visible && (is_template || kind == "FunctionDecl" || kind == "CXXMethodDecl" ||
                       kind == "CXXConversionDecl"))
      Add(node, scope, file, is_template);

    bool is_public = Enter(node, kind, scope);
    for (const Node& child : Children(node)) {
      if (child.value("kind", "") == "AccessSpecDecl") is_public = child["access"] == "public";
      const bool is_friend = child.value("kind", "") == "FriendDecl" && kind == "CXXRecordDecl";
      Visit(child, scope, is_visible && (is_public || is_friend));
    }
  }

  std::vector<Declaration> declarations;

 private:
  // A location names its file only if that differs from the one before.
  void FollowFile(const Node& location) {
    for (const char* part : {"spellingLoc", "expansionLoc"}) {
      if (location.contains(part)) FollowFile(location[part]);
    }
    if (location.contains("file")) file_ = location["file"];
  }

  // Returns whether its first children can be named from outside.
  static bool Enter(const Node& node, const std::string& kind, Declaration& scope) {
    const std::string name = node.value("name", "");
    if (kind == "NamespaceDecl" && !name.empty() && !node.value("isInline", false))
      scope.namespaces.push_back(name);
    scope.is_friend = kind == "FriendDecl";
    if (kind != "CXXRecordDecl")
      return kind == "NamespaceDecl" || kind == "LinkageSpecDecl" || scope.is_friend;
    scope.owner += (scope.owner.empty() ? "" : "::") + name;
    const bool is_final = std::ranges::any_of(
        Children(node), [](const Node& child) { return child.value("kind", "") == "FinalAttr"; });
    scope.type_scope = is_final || node["tagUsed"] == "union" ? "" : scope.owner;
    return node["tagUsed"] != "class" && !name.empty();
  }

  void Add(const Node& node, Declaration found, const std::string& file, bool is_template) {
    // A member that is defined outside its class has been seen in it.
    if (node.value("explicitlyDeleted", false) ||
        (node.contains("parentDeclContextId") && !found.is_friend))
      return;
    found.name = node.value("name", "");
    if (found.is_friend) found.owner.clear();
    std::vector<std::string> path = found.namespaces;
    if (!found.owner.empty()) path.push_back(found.owner);
    path.push_back(found.name);
    found.function = base::Join(path, "::");
    if (is_template) {
      found.obstacle = "it is a template: record a file that calls it";
    } else {
      Describe(node, found);
    }
    if ((MatchesFunction(far_patterns_, found.function) ||
         (MatchesFunction(near_patterns_, found.function) && IsNear(file))) &&
        seen_.insert(found.function).second)
      declarations.push_back(std::move(found));
  }

  void Describe(const Node& node, Declaration& found) const {
    std::vector<std::string> types;
    for (const Node& child : Children(node)) {
      if (child.value("kind", "") != "ParmVarDecl") continue;
      types.push_back(found.parameters.emplace_back(ParameterOf(child, types.size())).type);
    }
    const Signature signature = SplitType(node["type"]["qualType"]);
    found.result = signature.result;
    const std::string constness = signature.qualifiers.starts_with(" const") ? " const" : "";
    const std::string reference = Contains(signature.qualifiers, "&&") ? " &&" : "";
    if (!found.owner.empty() && node.value("storageClass", "") != "static")
      found.self = found.owner + constness + (reference.empty() ? " &" : reference);
    if (is_cxx_)
      found.function += std::format("({}){}{}", base::Join(types, ", "), constness, reference);
  }

  bool IsNear(const std::string& file) const {
    return !fs::weakly_canonical(file).lexically_relative(directory_).string().starts_with("..");
  }

  fs::path directory_;
  bool is_cxx_;
  std::vector<std::string> near_patterns_;
  std::vector<std::string> far_patterns_;
  std::string file_;
  std::set<std::string> seen_;
};

}  // namespace

std::string IncludeLine(const std::string& header) {
  const bool is_file = fs::is_regular_file(header);
  const std::string name = is_file ? fs::absolute(header).string() : header;
  if (name.empty() || name.find_first_of(is_file ? "\"\n" : ">\n") != std::string::npos)
    throw base::InputError(std::format("'{}': no #include can name this header", header));
  return is_file ? std::format("#include \"{}\"\n", name) : std::format("#include <{}>\n", name);
}

std::vector<Declaration> ReadHeader(const std::string& header,
                                    const std::vector<std::string>& patterns, const Compiler& clang,
                                    service::Language language,
                                    const service::ServiceOptions& limits) {
  const bool is_cxx = language == service::Language::kCxx;
  std::vector<std::string> argv = clang.command;
  base::Append(argv, {"-O2", "-H", "-fsyntax-only", "-Xclang", "-ast-dump=json", "-Xclang",
                      "-skip-function-bodies", "-x", is_cxx ? "c++" : "c", "-"});
  const base::RunResult result =
      base::RunProcess(argv, {IncludeLine(header), limits.timeout, limits.heartbeat});
  if (!result.status.ok()) {
    const size_t error = result.err.find("error: ");
    throw base::InputError(error == std::string::npos ? "clang " + result.status.Describe()
                                                      : base::FirstError(result.err));
  }
  // -H lists the header's own path first.
  fs::path directory = fs::current_path();
  for (const std::string& line : base::Split(result.err, '\n')) {
    if (line.starts_with(". ")) directory = fs::weakly_canonical(line.substr(2)).parent_path();
  }
  TreeReader reader(patterns, directory, is_cxx);
  // The tree of a large header is too much to hold, so each declaration at the top is read alone.
  bool is_in_declarations = false;
  std::ignore = Node::parse(result.out, [&](int depth, Node::parse_event_t event, Node& node) {
    if (depth == 1 && event == Node::parse_event_t::key) is_in_declarations = node == "inner";
    if (depth != 2 || event != Node::parse_event_t::object_end || !is_in_declarations) return true;
    reader.Visit(node, {}, true);
    return false;
  });
  return std::move(reader.declarations);
}

}  // namespace passgym::track
