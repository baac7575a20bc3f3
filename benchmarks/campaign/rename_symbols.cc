#include "benchmarks/campaign/rename_symbols.h"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/errors.h"

namespace passgym::campaign {
namespace {

template <typename Header, typename Section, typename Symbol>
class Elf {
 public:
  explicit Elf(std::string bytes) : bytes_(std::move(bytes)), header_(Load<Header>(0)) {
    for (size_t i = 0; i < header_.e_shnum; ++i) {
      sections_.push_back(Load<Section>(header_.e_shoff + i * sizeof(Section)));
      if (sections_.back().sh_type == SHT_SYMTAB) table_ = sections_.back();
      if (sections_.back().sh_type == SHT_GROUP) signatures_.insert(sections_.back().sh_info);
    }
  }

  std::set<std::string> Defined() const {
    std::set<std::string> names;
    for (size_t i = 0; i < table_.sh_size / sizeof(Symbol); ++i) {
      const auto symbol = Load<Symbol>(PlaceOf(i));
      if (signatures_.contains(i) || (IsGlobal(i) && symbol.st_shndx != SHN_UNDEF)) {
        names.insert(NameOf(symbol));
      }
    }
    return names;
  }

  bool HasConstructors() const {
    return std::ranges::any_of(sections_, [](const Section& section) {
      return section.sh_type == SHT_INIT_ARRAY || section.sh_type == SHT_FINI_ARRAY ||
             section.sh_type == SHT_PREINIT_ARRAY;
    });
  }

  // The longer table of strings goes at the end of the file.
  std::string Renamed(const std::set<std::string>& names, std::string_view suffix) && {
    constexpr std::string_view kReal = "__real_";
    Section strings = sections_.at(table_.sh_link);
    std::string text = bytes_.substr(strings.sh_offset, strings.sh_size);
    for (size_t i = 0; i < table_.sh_size / sizeof(Symbol); ++i) {
      auto symbol = Load<Symbol>(PlaceOf(i));
      const std::string name = NameOf(symbol);
      if (!IsGlobal(i) && !signatures_.contains(i)) continue;
      if (!names.contains(name.starts_with(kReal) ? name.substr(kReal.size()) : name)) continue;
      symbol.st_name = text.size();
      text.append(name).append(suffix).push_back('\0');
      Store(PlaceOf(i), symbol);
    }
    strings.sh_offset = bytes_.size();
    strings.sh_size = text.size();
    Store(header_.e_shoff + table_.sh_link * sizeof(Section), strings);
    return std::move(bytes_) + text;
  }

 private:
  template <typename T>
  T Load(size_t place) const {
    if (place + sizeof(T) > bytes_.size()) throw base::Error("an object file ends too soon");
    T value;
    std::memcpy(&value, &bytes_[place], sizeof value);
    return value;
  }

  template <typename T>
  void Store(size_t place, const T& value) {
    std::memcpy(&bytes_[place], &value, sizeof value);
  }

  size_t PlaceOf(size_t symbol) const { return table_.sh_offset + symbol * sizeof(Symbol); }
  bool IsGlobal(size_t symbol) const { return symbol >= table_.sh_info; }
  std::string NameOf(const Symbol& symbol) const {
    return &bytes_.at(sections_.at(table_.sh_link).sh_offset + symbol.st_name);
  }

  std::string bytes_;
  Header header_;
  std::vector<Section> sections_;
  Section table_{};
  std::set<size_t> signatures_;
};

auto OnElf(std::string object, const auto& work) {
  if (object.at(EI_CLASS) == ELFCLASS64) {
    return work(Elf<Elf64_Ehdr, Elf64_Shdr, Elf64_Sym>(std::move(object)));
  }
  return work(Elf<Elf32_Ehdr, Elf32_Shdr, Elf32_Sym>(std::move(object)));
}

}  // namespace

std::set<std::string> DefinedSymbols(const std::string& object) {
  return OnElf(object, [](const auto& elf) { return elf.Defined(); });
}

bool HasConstructors(const std::string& object) {
  return OnElf(object, [](const auto& elf) { return elf.HasConstructors(); });
}

std::string WithSuffix(std::string object, const std::set<std::string>& names,
                       std::string_view suffix) {
  return OnElf(std::move(object), [&](auto elf) { return std::move(elf).Renamed(names, suffix); });
}

}  // namespace passgym::campaign
