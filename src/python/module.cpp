#include <fmt/format.h>

#include "cli/command.h"
#include "python/binding.h"
#include "warpwalk/frames.h"

namespace warpwalk::python {
namespace {

/// Calls a function of warpwalk._parquet. Its ValueError is bad input, as ours would be.
template <class Result, class... Arguments>
Result call_parquet(const char* function, Arguments... arguments) {
  const nb::gil_scoped_acquire gil;
  try {
    return nb::cast<Result>(
        nb::module_::import_("warpwalk._parquet").attr(function)(std::move(arguments)...));
  } catch (const nb::python_error& error) {
    if (error.matches(PyExc_ValueError)) throw InputError(nb::str(error.value()).c_str());
    throw;
  }
}

void plug_in_parquet() {
  set_parquet_bridge({
      [](const std::vector<std::string>& files, const ReadOptions& options, unsigned threads,
         const Monitor& monitor) {
        using Texts = std::vector<std::string>;
        auto [graph, said] = call_parquet<std::pair<Graph, std::pair<Texts, Texts>>>(
            "read_graph", files, settings_of(options), threads);
        for (const std::string& note : said.first) monitor.note(note);
        for (const std::string& warning : said.second) monitor.warn(warning);
        return graph;
      },
      [](const std::string& path) { return call_parquet<Vectors>("read_vectors", path); },
      [](const Vectors& vectors, int descriptor) {
        call_parquet<std::optional<bool>>("write_vectors", vectors, descriptor);
      },
  });
}

void raise_as_python(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const MissingFile& error) {
    PyErr_SetString(PyExc_FileNotFoundError, error.what());
  } catch (const InputError& error) {
    PyErr_SetString(PyExc_ValueError, in_keywords(error.what()).c_str());
  } catch (const OutputError& error) {
    PyErr_SetString(PyExc_OSError, error.what());
  } catch (const Error& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
}

nb::bytes spelled(std::string_view message) {
  const std::string text = in_keywords(message);
  return nb::bytes(text.data(), text.size());
}

int run_command(const std::vector<nb::bytes>& arguments) {
  std::vector<const char*> words{"warpwalk"};
  for (const nb::bytes& argument : arguments) words.push_back(argument.c_str());
  const nb::gil_scoped_release released;
  running_command = true;
  const int status = cli::run(static_cast<int>(words.size()), words.data());
  running_command = false;
  return status;
}

}  // namespace

void set_options(const Fields& fields, const std::string& json) {
  const std::vector<std::string> others = set_from_json(fields, json);
  if (others.empty()) return validate_fields(fields);
  std::vector<std::string> known;
  for (const Field& field : fields) known.push_back(field.name);
  const std::string likely = likeliest(others[0], known);
  const std::string advice = likely.empty()
                                 ? fmt::format("the options are {}", fmt::join(known, ", "))
                                 : fmt::format("did you mean '{}'?", likely);
  throw nb::type_error(fmt::format("unexpected option '{}'; {}", others[0], advice).c_str());
}

template <class Call>
void Watch::with_python(Call call) {
  const nb::gil_scoped_acquire gil;
  try {
    if (!raised_) call();
  } catch (const nb::python_error&) {
    raised_ = std::current_exception();
  }
}

Watch::Watch(nb::handle observer) {
  monitor_.should_stop = [this] {
    with_python([] {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
    });
    return raised_ != nullptr;
  };
  if (observer.is_none()) return;
  monitor_.on_note = [this, observer](std::string_view text) {
    with_python([&] { observer.attr("note")(spelled(text)); });
  };
  monitor_.on_warning = [this, observer](std::string_view text) {
    with_python([&] { observer.attr("warn")(spelled(text)); });
  };
  monitor_.on_progress = [this, observer](const Progress& now) {
    with_python([&] {
      observer.attr("progress")(to_text(now), now.fraction, now.seconds_left, now.items_per_second,
                                std::string(now.unit), now.loss, std::string(now.phase));
    });
  };
}

}  // namespace warpwalk::python

NB_MODULE(_core, module) {
  namespace python = warpwalk::python;
  nanobind::register_exception_translator(python::raise_as_python);
  python::bind_data(module);
  python::bind_training(module);
  python::bind_analysis(module);
  module.def("version", warpwalk::version);
  module.def("run_command", python::run_command);
  module.def("plug_in_parquet", python::plug_in_parquet);
}
