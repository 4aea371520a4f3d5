// What the parts of the binding share. Options arrive as JSON under their command-line names, and
// scores leave as JSON, so that neither is described a second time here.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "warpwalk/options.h"

namespace warpwalk::python {

namespace nb = nanobind;

template <class T, size_t kDimensions = 1>
using InArray = nb::ndarray<const T, nb::ndim<kDimensions>, nb::c_contig, nb::device::cpu>;

template <class In>
auto span_of(const In& array) {
  return std::span(array.data(), array.size());
}

/// Shares the array's memory.
template <class In>
auto from_numpy(const In& array) {
  return Array<std::remove_const_t<typename In::Scalar>>(span_of(array),
                                                         std::make_shared<In>(array));
}

/// Hands the container's memory to NumPy.
template <class Container>
auto to_numpy(Container container, std::initializer_list<size_t> shape) {
  auto* held = new Container(std::move(container));
  const nb::capsule owner(held,
                          [](void* pointer) noexcept { delete static_cast<Container*>(pointer); });
  return nb::ndarray<nb::numpy, std::remove_pointer_t<decltype(held->data())>>(held->data(), shape,
                                                                               owner);
}

/// An array from `numpy.empty`, to be filled and returned.
template <class T>
auto new_array(const char* type, const std::vector<size_t>& shape) {
  return nb::cast<nb::ndarray<nb::numpy, T>>(
      nb::module_::import_("numpy").attr("empty")(shape, type));
}

/// Sets the fields, and raises TypeError for an option that is none of them.
void set_options(const Fields& fields, const std::string& json);

/// Spells the options for reading as Python does: "--no-header" becomes "header=False". While the
/// command itself runs, it changes nothing.
std::string in_keywords(std::string_view message);
inline thread_local bool running_command = false;

/// A monitor that reports to a Python object with `note`, `warn` and `progress`, and that stops on
/// Ctrl-C.
class Watch {
 public:
  explicit Watch(nb::handle observer);

  /// Calls `work(monitor)` without the GIL. If Python raised meanwhile, the work is stopped
  /// cleanly, with its checkpoint, and the exception is raised again.
  template <class Work>
  auto run(Work work) {
    try {
      const nb::gil_scoped_release released;
      std::optional<decltype(work(monitor_))> result;
      run_stoppably(monitor_, [&] { result.emplace(work(std::as_const(monitor_))); });
      if (!raised_) return *std::move(result);
    } catch (const Interrupted&) {
      if (!raised_) throw;
    }
    std::rethrow_exception(raised_);
  }

 private:
  template <class Call>
  void with_python(Call call);

  Monitor monitor_;
  std::exception_ptr raised_;
};

void bind_data(nb::module_& module);
void bind_training(nb::module_& module);
void bind_analysis(nb::module_& module);

}  // namespace warpwalk::python
