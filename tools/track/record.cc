#include "tools/track/record.h"

#include <algorithm>
#include <atomic>
#include <format>
#include <set>

#include "base/files.h"
#include "base/json_text.h"
#include "base/parallel.h"
#include "base/text.h"
#include "datasets/dataset.h"
#include "tools/track/git.h"
#include "tools/track/names.h"
#include "tools/track/timing.h"

namespace passgym::track {
namespace {

namespace fs = std::filesystem;

constexpr size_t kGeneratedPrograms = 20;

// One file, and how each compiler examines it.
struct Subject {
  std::string file;
  std::vector<std::string> patterns;
  std::function<Product(size_t compiler, service::Service&)> examine;
};

std::vector<service::Program> FindPrograms(const RecordOptions& options) {
  std::vector<service::Program> programs;
  for (const std::string& input : options.inputs) {
    if (base::ExtensionOf(input).starts_with(".h"))
      throw base::InputError(input + ": a header's functions are recorded with --wrap");
    for (const std::string& name : datasets::ListPrograms(input, kGeneratedPrograms)) {
      for (const service::Program& part :
           programs.emplace_back(datasets::FindProgram(name, options.matrix.flags)).Parts()) {
        if (!part.text) base::ReadFile(part.name, service::kMaxProgramBytes);
      }
    }
  }
  return programs;
}

// The directory whose repository is being tracked.
fs::path HomeOf(const RecordOptions& options) {
  for (const auto* names : {&options.inputs, &options.headers}) {
    for (const std::string& name : *names) {
      const fs::path directory =
          fs::is_directory(name) ? fs::path(name) : fs::absolute(name).parent_path();
      if (fs::exists(name) && RepositoryRoot(directory)) return directory;
    }
  }
  return fs::current_path();
}

// From the top of the repository, so that it is the same in every checkout.
std::string StoredName(const std::string& name, const fs::path& root) {
  if (!fs::exists(name)) return name;
  const fs::path whole =
      fs::weakly_canonical(fs::absolute(name).parent_path()) / fs::path(name).filename();
  const std::string relative = whole.lexically_relative(root);
  return relative.starts_with("../") ? whole.string() : relative;
}

// A file that did not compile has the functions that other compilers found in it.
void NameWhatFailed(const std::vector<Product*>& products) {
  std::set<std::string> functions;
  for (const Product* product : products) {
    for (const auto& [entry, listing] : product->batch.functions) functions.insert(entry.function);
  }
  if (functions.empty()) functions.emplace(kWholeFile);
  for (Product* product : products) {
    if (product->failure.empty() || !product->batch.functions.empty()) continue;
    for (const std::string& function : functions)
      product->batch.functions.push_back({{.function = function, .reason = product->failure}, {}});
  }
}

class Recorder {
 public:
  explicit Recorder(const RecordOptions& options)
      : options_(options),
        service_(std::make_shared<service::Service>(options.limits)),
        home_(HomeOf(options)),
        root_(RepositoryRoot(home_).value_or(home_)) {}

  Recorded Run() {
    recorded_.label = ChooseLabel();
    const std::vector<service::Program> programs = FindPrograms(options_);
    CheckStore();
    compilers_ = ExpandMatrix(options_.matrix,
                              programs.empty()
                                  ? WrapperProgram(options_.headers.front(), options_.matrix.flags)
                                  : programs.front(),
                              *service_, recorded_.notes);
    std::vector<std::pair<const service::Program*, size_t>> runnable;  // With their first subjects.
    for (const service::Program& program : programs) {
      const size_t first = subjects_.size();
      if (Add(program) && program.CanRun()) runnable.emplace_back(&program, first);
    }
    for (const std::string& header : options_.headers) Add(header);
    ExamineAll();
    for (const auto& [program, first] : runnable) {
      std::vector<std::span<Product>> builds;
      builds.reserve(compilers_.size());
      for (size_t i = 0; i < compilers_.size(); ++i)
        builds.emplace_back(&ProductOf(i, first), 1 + program->more_sources.size());
      TimeProgram(*program, builds, options_.times ? service_ : nullptr);
    }
    Summarize();
    std::vector<Batch> batches;
    batches.reserve(products_.size());
    for (Product& product : products_) batches.push_back(std::move(product.batch));
    recorded_.kept = Store(options_.store, base::Database::kCreateIfMissing)
                         .Save(recorded_.label, Origin(), batches);
    return recorded_;
  }

 private:
  std::string ChooseLabel() const {
    const auto label = options_.label ? options_.label : DefaultLabel(home_, options_.store);
    if (!label)
      throw base::InputError("there is no git revision to name the record after: give --label");
    if (base::Trim(*label).empty()) throw base::InputError("--label needs a name");
    if (!base::IsUtf8(*label)) throw base::InputError("--label is not UTF-8");
    return *label;
  }

  Store::Origin Origin() const {
    Store::Origin origin{.id = FirstCommit(root_).value_or(
                             fs::proximate(root_, base::Destination(options_.store).parent_path())),
                         .root = root_};
    for (const std::string& input : options_.inputs) {
      if (fs::is_directory(input)) origin.directories.push_back(fs::canonical(input));
    }
    return origin;
  }

  // Creates nothing, so that a run that fails leaves nothing.
  void CheckStore() const {
    if (options_.store.empty() || (fs::exists(options_.store) && !fs::is_empty(options_.store)))
      Store(options_.store, base::Database::kExisting);
    base::CheckWritable(options_.store);
  }

  bool IsNew(const std::string& file) { return files_.insert(file).second; }

  // Two manifests may give one source different flags, so their functions go by the manifest.
  bool Add(const service::Program& program) {
    const std::string label = StoredName(program.Label(), root_);
    if (!IsNew(label)) return false;
    for (size_t i = 0; const service::Program& part : program.Parts()) {
      subjects_.push_back({i++ == 0 ? label : label + ": " + StoredName(part.name, root_),
                           {"*"},
                           [this, part](size_t compiler, service::Service& service) {
                             return ExamineSource(part, compilers_[compiler], service);
                           }});
    }
    return true;
  }

  void Add(const std::string& header) {
    const std::string file = StoredName(header, root_);
    if (!IsNew(file)) return;
    const auto wrapped = std::make_shared<const WrappedHeader>(
        header, options_.wrap, WrapperProgram(header, options_.matrix.flags), compilers_,
        options_.jobs, options_.limits);
    for (const std::string& pattern : wrapped->Unmatched(options_.wrap.patterns))
      recorded_.notes.push_back(std::format("{}: no function matches '{}'", header, pattern));
    subjects_.push_back(
        {file, options_.wrap.patterns, [this, wrapped](size_t i, service::Service& service) {
           return wrapped->Examine(i, compilers_[i], service);
         }});
  }

  Product& ProductOf(size_t compiler, size_t subject) {
    return products_[compiler * subjects_.size() + subject];
  }

  void ExamineAll() {
    products_.resize(compilers_.size() * subjects_.size());
    std::atomic<size_t> done = 0;
    const base::Heartbeat beat = [&] {
      if (options_.limits.heartbeat) options_.limits.heartbeat();
      if (options_.on_progress)
        options_.on_progress(static_cast<double>(done) / static_cast<double>(products_.size()));
    };
    base::InParallel(products_.size(), options_.jobs, beat,
                     [&](size_t i, const base::Heartbeat& heartbeat) {
                       const size_t compiler = i / subjects_.size();
                       const Subject& subject = subjects_[i % subjects_.size()];
                       Product& product = products_[i] =
                           subject.examine(compiler, *service_->Sibling(heartbeat));
                       product.batch = {compilers_[compiler].build, subject.file, subject.patterns,
                                        std::move(product.batch.functions)};
                       for (auto& [entry, listing] : product.batch.functions) {
                         if (entry.reason.empty()) entry.reason = product.doubt;
                       }
                       ++done;
                     });
    for (size_t subject = 0; subject < subjects_.size(); ++subject) {
      std::vector<Product*> products(compilers_.size());
      for (size_t i = 0; i < products.size(); ++i) products[i] = &ProductOf(i, subject);
      NameWhatFailed(products);
      if (std::ranges::all_of(products, [](auto* each) { return each->batch.functions.empty(); }))
        recorded_.notes.push_back(subjects_[subject].file +
                                  ": no function is emitted; --wrap records inline ones");
    }
  }

  void Summarize() {
    std::vector<Build> builds;
    std::ranges::transform(compilers_, std::back_inserter(builds), &Compiler::build);
    NameBuilds(builds);
    recorded_.builds.headings = {"build", "model", "functions", "failed"};
    for (size_t i = 0; i < builds.size(); ++i) {
      size_t functions = 0;
      std::vector<const Entry*> failed;
      for (const Product& product : std::span(&ProductOf(i, 0), subjects_.size())) {
        for (const std::string& note : product.notes)
          recorded_.notes.push_back(builds[i].name + ": " + note);
        functions += product.batch.functions.size();
        for (const auto& [entry, listing] : product.batch.functions) {
          if (!entry.reason.empty()) failed.push_back(&entry);
          recorded_.has_figures = recorded_.has_figures || entry.figures.front();
        }
      }
      recorded_.builds.rows.push_back({{builds[i].name},
                                       {builds[i].cpu},
                                       report::CountCell(functions),
                                       report::CountCell(failed.size())});
      if (failed.empty()) continue;
      recorded_.notes.push_back(std::format(
          "{}: {}: {}{}", builds[i].name, failed[0]->function, failed[0]->reason,
          failed.size() > 1 ? std::format(" (and {} more in the report)", failed.size() - 1) : ""));
    }
  }

  const RecordOptions& options_;
  std::shared_ptr<service::Service> service_;
  fs::path home_;
  fs::path root_;
  std::vector<Compiler> compilers_;
  std::set<std::string> files_;
  std::vector<Subject> subjects_;
  std::vector<Product> products_;
  Recorded recorded_;
};

}  // namespace

Recorded Record(const RecordOptions& options) {
  if (options.inputs.empty() && options.headers.empty())
    throw base::InputError("nothing to record: give files, or --wrap HEADER");
  base::CheckJobs(options.jobs);
  return Recorder(options).Run();
}

}  // namespace passgym::track
