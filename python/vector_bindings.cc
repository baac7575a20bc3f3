#include "python/vector_bindings.h"

#include <array>
#include <tuple>

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include "base/text.h"
#include "datasets/dataset.h"
#include "env/vector_environment.h"
#include "python/conversions.h"
#include "python/shared_environment.h"

namespace passgym::python {
namespace {

namespace py = pybind11;

struct NamedAutoreset {
  std::string_view name;
  env::Autoreset mode;
};

constexpr auto kAutoresets =
    std::to_array<NamedAutoreset>({{"nextstep", env::Autoreset::kNextStep},
                                   {"samestep", env::Autoreset::kSameStep},
                                   {"disabled", env::Autoreset::kDisabled}});

struct SharedVector {
  std::shared_ptr<env::VectorEnvironment> vector;
  std::shared_ptr<Turns> turns = std::make_shared<Turns>();
};

// An array of `Element` that takes over the vector's memory. With `rows`, it has two dimensions.
template <typename Element, typename Stored>
py::array Adopt(std::vector<Stored> values, std::optional<size_t> rows = {}) {
  static_assert(sizeof(Element) == sizeof(Stored));
  const auto shape = rows ? std::vector{*rows, values.size() / *rows} : std::vector{values.size()};
  auto held = std::make_unique<std::vector<Stored>>(std::move(values));
  const py::capsule owner(held.get(),
                          [](void* gone) { delete static_cast<std::vector<Stored>*>(gone); });
  return {py::dtype::of<Element>(), shape, held.release()->data(), owner};
}

struct ObservationsToPython {
  template <typename Number>
  py::object operator()(std::vector<Number>& values) const {
    return Adopt<Number>(std::move(values), rows);
  }
  py::object operator()(std::vector<env::Observation>& blobs) const {
    py::tuple all(rows);
    for (size_t i = 0; i < rows; ++i) all[i] = std::visit(ToPython(), blobs[i]);
    return all;
  }

  size_t rows;
};

// Gymnasium's form of infos: for each key an array or more infos, and under "_key" who has it.
class Infos {
 public:
  explicit Infos(size_t size, py::dict dict = {}) : size_(size), dict_(std::move(dict)) {}

  template <typename Number>
  void SetNumber(const std::string& key, size_t index, Number value) {
    Mark(key, index);
    Numbers<Number>(key)[index] = value;
  }

  void SetObject(const std::string& key, size_t index, const py::handle& value) {
    Mark(key, index);
    Entry(key, [&] {
      return py::module_::import("numpy").attr("full")(size_, py::none(), "object");
    })[py::int_(index)] = value;
  }

  void Add(const env::Info& info, size_t index) {
    for (const auto& [key, value] : info)
      std::visit([&](const auto& held) { Set(key, index, held); }, value);
  }

  Infos Within(const std::string& key, size_t index) {
    Mark(key, index);
    return Infos(size_, Entry(key, [] { return py::dict(); }));
  }

  const py::dict& dict() const { return dict_; }

 private:
  void Set(const std::string& key, size_t index, const std::string& text) {
    SetObject(key, index, Text(text));
  }

  template <typename Number>
  void Set(const std::string& key, size_t index, Number value) {
    SetNumber(key, index, value);
  }

  template <typename Number>
  void Set(const std::string& key, size_t index, const std::vector<Number>& row) {
    Mark(key, index);
    std::ranges::copy(row, Numbers<Number>(key, {size_, row.size()}) + (index * row.size()));
  }

  template <typename Make>
  py::object Entry(const std::string& key, const Make& make) {
    const py::str name(key);
    if (!dict_.contains(name)) dict_[name] = make();
    return dict_[name];
  }

  // Most steps have only these, so they are looked up without Python.
  template <typename Number>
  Number* Numbers(const std::string& key, const std::vector<size_t>& shape = {}) {
    void*& data = numbers_[key];
    if (data == nullptr) {
      data = py::array(Entry(key, [&] {
               py::array_t<Number> zeros(shape.empty() ? std::vector{size_} : shape);
               std::fill_n(zeros.mutable_data(), zeros.size(), Number());
               return zeros;
             })).mutable_data();
    }
    return static_cast<Number*>(data);
  }

  void Mark(const std::string& key, size_t index) { Numbers<bool>("_" + key)[index] = true; }

  size_t size_;
  py::dict dict_;
  std::map<std::string, void*> numbers_;
};

void AddStep(Infos& infos, size_t index, const env::StepResult& step) {
  infos.SetNumber("changed", index, step.changed);
  if (step.cost) infos.SetNumber("cost", index, *step.cost);
  infos.Add(step.info, index);
  if (!step.failure) return;
  Infos failure = infos.Within("failure", index);
  for (const auto& [key, value] : Describe(*step.failure)) {
    failure.SetObject(py::str(key), index, value);
  }
}

// What `step` returns, and then the name and the notes of each new program that has any.
py::tuple BatchToPython(env::VectorBatch batch) {
  const size_t size = batch.outcomes.size();
  Infos infos(size);
  py::list notes;
  for (size_t i = 0; i < size; ++i) {
    const auto& [step, started, start_info] = batch.outcomes[i];
    if (step && started) {
      infos.SetObject("final_obs", i, std::visit(ToPython(), step->observation));
      Infos final_infos = infos.Within("final_info", i);
      AddStep(final_infos, i, *step);
    } else if (step) {
      AddStep(infos, i, *step);
    }
    if (!started) continue;
    const py::str name = Text(started->program.Label());
    infos.SetObject("program", i, name);
    infos.Add(start_info, i);
    if (!started->notes.empty()) notes.append(py::make_tuple(name, started->notes));
  }
  return py::make_tuple(std::visit(ObservationsToPython{size}, batch.observations),
                        Adopt<double>(std::move(batch.rewards)),
                        Adopt<bool>(std::move(batch.terminated)),
                        Adopt<bool>(std::move(batch.truncated)), infos.dict(), notes);
}

// A seed, a program, its flags and a plan.
using ResetArguments = std::tuple<std::optional<uint64_t>, std::optional<std::string>,
                                  std::vector<std::string>, std::optional<std::string>>;

py::tuple ResetAll(SharedVector& self, const std::vector<std::optional<ResetArguments>>& wanted) {
  return BatchToPython(self.turns->Take([&] {
    std::vector<env::ResetOrder> orders;
    for (const std::optional<ResetArguments>& arguments : wanted) {
      env::ResetOrder& order = orders.emplace_back(arguments.has_value());
      if (!arguments) continue;
      const auto& [seed, program, flags, start] = *arguments;
      order.start = PlanIfAny(start);
      order.seed = seed;
      if (program) order.program = datasets::FindProgram(*program, flags);
    }
    return self.vector->Reset(orders);
  }));
}

using Integers = py::array_t<int64_t, py::array::c_style>;

// Another thread may write to the array once the GIL is gone.
std::vector<int64_t> Copy(const Integers& array) {
  return {array.data(), array.data() + array.size()};
}

py::tuple StepAll(SharedVector& self, const Integers& actions) {
  return BatchToPython(
      self.turns->Take([&, copy = Copy(actions)] { return self.vector->Step(copy); }));
}

void Send(SharedVector& self, const Integers& actions, const Integers& indices) {
  self.turns->Take(
      [&, copy = Copy(actions), named = Copy(indices)] { self.vector->Send(copy, named); });
}

py::tuple Receive(SharedVector& self, int64_t count) {
  auto [batch, indices] = self.turns->Take([&] { return self.vector->Receive(count); });
  return py::make_tuple(BatchToPython(std::move(batch)), Adopt<int64_t>(std::move(indices)));
}

py::array ActionMasks(SharedVector& self, const Integers& indices) {
  return Adopt<bool>(
      self.turns->Take([&, named = Copy(indices)] { return self.vector->ActionMasks(named); }),
      indices.size());
}

}  // namespace

void BindVectorEnvironment(py::module_& module) {
  py::class_<SharedVector>(module, "VectorEnvironment")
      .def(py::init([](SharedEnvironment& model, int size, std::optional<int> workers,
                       const std::string& autoreset, std::optional<int> step_limit) {
        const env::VectorOptions options{
            size, workers, base::FindByName(kAutoresets, autoreset, "autoreset mode").mode,
            step_limit};
        return SharedVector{model([&](env::EnvironmentBase& e) {
          return std::make_shared<env::VectorEnvironment>(e, options);
        })};
      }))
      .def("reset", ResetAll)
      .def("step", StepAll)
      .def("send", Send)
      .def("receive", Receive)
      .def("failed",
           [](SharedVector& self) {
             return self.turns->Take([&] { return self.vector->failed(); });
           })
      .def("action_masks", ActionMasks)
      .def("workers", [](SharedVector& self) { return self.vector->workers(); })
      .def("environments", [](SharedVector& self) {
        std::vector<SharedEnvironment> members;
        members.reserve(self.vector->size());
        for (size_t i = 0; i < self.vector->size(); ++i) {
          members.emplace_back(
              std::shared_ptr<env::EnvironmentBase>(self.vector, &(*self.vector)[i]), self.turns,
              [vector = self.vector, i] { vector->Await(i); });
        }
        return members;
      });
}

}  // namespace passgym::python
