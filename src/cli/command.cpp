#include "cli/command.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <filesystem>

#include "cli/console.h"
#include "warpwalk/results.h"
#include "warpwalk/saved.h"

namespace warpwalk::cli {
namespace {

struct FieldBinder {
  CLI::App& app;
  const Field& field;

  std::string names() const {
    return field.flag() + (field.aliases.empty() ? "" : "," + field.aliases);
  }

  CLI::Option* operator()(bool* value) const { return app.add_flag(names(), *value); }

  CLI::Option* operator()(std::optional<bool>* value) const {
    return app.add_flag_function(
        names() + ",!" + field.opposite,
        [value, both = field.flag() + " and " + field.opposite](std::int64_t balance) {
          if (balance == 0) throw InputError(both + " contradict each other");
          *value = balance > 0;
        });
  }

  /// The field parses its own text: CLI11 would read "010" as octal, and wrap "-1" around.
  template <class Value>
  CLI::Option* operator()(Value* /*value*/) const {
    return app.add_option_function<std::string>(
        names(), [field = field](const std::string& text) { field.set(text); });
  }
};

/// Throws InputError, with a suggestion, if the parser failed on a word that it does not know.
void check_spelling(const CLI::App& app, const HelpPage& page, bool with_flags) {
  for (const std::string& word : app.remaining()) {
    if (word.starts_with('-') && word != "-" && word != "--") {
      if (with_flags) page.check_flag(word.substr(0, word.find('=')));
    } else if (!page.commands.empty()) {
      page.command(word);
    }
  }
  for (const CLI::App* chosen : app.get_subcommands())
    check_spelling(*chosen, page.command(chosen->get_name()), with_flags);
}

void parse_and_run(CLI::App& app, const HelpPage& page, int argc, const char* const* argv) {
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    check_spelling(app, page, false);
    return print(app.help());
  } catch (const CLI::CallForVersion& shown) {
    return print(fmt::format("{}\n", shown.what()));
  } catch (const CLI::ParseError& error) {
    check_spelling(app, page, true);
    throw InputError(fmt::format("{}; see --help", error.what()));
  }
  if (app.get_subcommands().empty()) throw InputError("a command is needed\n\n" + help_text(page));
}

void add_help(const Command& root, const HelpPage& top) {
  struct Help {
    std::vector<std::string> words;
    bool reference = false;
  };
  const Command command = root.add_command("help", "Describe a command", "help evaluate nodes");
  const auto state = std::make_shared<Help>();
  command.add_arguments("COMMAND", state->words, "The command to describe", false);
  command.add_fields(
      {{"reference", &state->reference, "Print every command's options, as Markdown"}});
  command.on_run([state, &top] {
    const HelpPage* page = &top;
    for (const std::string& word : state->words) page = &page->command(word);
    print(state->reference ? options_reference(*page) : help_text(*page));
  });
}

/// "--directed false" sets the flag, and then takes "false" for a file.
std::string hint_about_flags(std::string_view message, std::span<const char* const> words) {
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string_view flag = words[i - 1];
    const std::string value = CLI::detail::to_lower(words[i]);
    const bool is_answer = value == "true" || value == "false" || value == "yes" || value == "no";
    if (is_answer && flag.starts_with("--") &&
        (message.starts_with(fmt::format("{}: ", words[i])) ||
         message.find(fmt::format(": {}; see", words[i])) != std::string_view::npos))
      return fmt::format(
          ". {} takes no separate value: give it alone, give its opposite, or leave it out", flag);
  }
  return "";
}

int fail(std::string_view message, int status) {
  end_progress_line();
  say(fmt::format("warpwalk: {}\n", message));
  return status;
}

}  // namespace

Command::Command(CLI::App* app, HelpPage* page) : app_(app), page_(page) {
  app->formatter_fn(
      [page](const CLI::App*, const std::string&, CLI::AppFormatMode) { return help_text(*page); });
}

Command Command::add_command(const std::string& name, const std::string& help,
                             const std::string& example) const {
  page_->commands.push_back({name, page_->path + ' ' + name, help, example});
  return {app_->add_subcommand(name), &page_->commands.back()};
}

Command Command::add_group(const std::string& name, const std::string& help) const {
  const Command group = add_command(name, help, "");
  group.app_->require_subcommand(1);
  return group;
}

void Command::add_fields(const Fields& fields, const std::string& heading) const {
  for (const Field& field : fields) {
    page_->entries.push_back(entry_for(field, heading));
    std::visit(FieldBinder{*app_, field}, field.value)->type_name(page_->entries.back().value);
  }
}

void Command::describe_argument(const std::string& names, const std::string& help, bool required,
                                bool repeats) const {
  HelpEntry entry{.names = CLI::detail::split(names, ','), .text = help + '.'};
  const bool positional = !names.starts_with('-');
  const std::string more = repeats ? "..." : "";
  entry.heading = positional ? "Arguments" : "Options";
  if (positional) {
    entry.in_usage = required ? entry.names[0] + more : '[' + entry.names[0] + more + ']';
  } else {
    entry.value = "PATH" + more;
    if (required) entry.in_usage = entry.names[0] + ' ' + entry.value;
  }
  // Arguments come first on the page, in their own order.
  const auto first_option = std::ranges::find_if(
      page_->entries, [](const HelpEntry& other) { return other.heading != "Arguments"; });
  page_->entries.insert(positional ? first_option : page_->entries.end(), entry);
}

void Command::add_argument(const std::string& names, std::string& value, const std::string& help,
                           bool required) const {
  CLI::Option* option = app_->add_option(names, value)->required(required);
  if (required)
    option->check([](const std::string& text) { return text.empty() ? "it is empty" : ""; });
  describe_argument(names, help, required, false);
}

void Command::add_arguments(const std::string& names, std::vector<std::string>& values,
                            const std::string& help, bool required) const {
  app_->add_option(names, values)->required(required);
  describe_argument(names, help, required, true);
}

void Command::on_run(std::function<void()> run) const {
  app_->callback([run = std::move(run)] {
    // Standard output may be a file too, even for a command that names no output.
    const FileLedger ledger;
    run();
  });
}

void GraphInput::add_to(const Command& command, bool required) {
  command.add_arguments("GRAPH,--input,--graph", paths,
                        "Files, a folder of shards, or - for standard input", required);
  command.add_fields(fields_of(options), "Reading the graph");
}

void LabelInput::add_to(const Command& command, bool required) {
  command.add_argument(required ? "LABELS,--labels" : "--labels", path,
                       "Rows of a name and its labels", required);
  command.add_fields(fields_of(options));
}

Fields only(Fields fields, std::initializer_list<std::string_view> names) {
  std::erase_if(fields,
                [&](const Field& field) { return std::ranges::count(names, field.name) == 0; });
  return fields;
}

Fields without(Fields fields, std::initializer_list<std::string_view> names) {
  std::erase_if(fields,
                [&](const Field& field) { return std::ranges::count(names, field.name) > 0; });
  return fields;
}

Field output_format_field(std::string& format) {
  return {"output_format", &format,
          "The vectors' format: word2vec, word2vec-binary, npy, npz, safetensors, csv, projector "
          "or parquet"};
}

void Outputs::add(const std::string& option, const std::string& path,
                  const std::function<void(const std::string&)>& check) {
  if (!path.empty()) ledger_.plan(option, [&] { check(path); });
}

void Outputs::add_trained(const std::string& path, const std::string& init,
                          const std::function<void(const std::string&)>& check) {
  std::error_code ignored;
  if (!std::filesystem::equivalent(path, init, ignored)) return add("--output", path, check);
  const auto check_update = [&] {
    if (is_saved_model(init)) {
      throw InputError(
          fmt::format("cannot write {}: this job also reads it as --init, and vectors would "
                      "replace a whole model",
                      path));
    }
    check(path);
  };
  ledger_.plan("--output", check_update, FileLedger::Use::kUpdate);
}

void Outputs::add_checkpoint(const DriverOptions& driver) {
  if (driver.checkpoint.empty()) return;
  ledger_.plan("--checkpoint", [&] { check_checkpoint_output(driver); }, FileLedger::Use::kUpdate);
}

void Outputs::add_stats(const std::string& path) { add("--stats", path, check_stats_output); }

void Outputs::add_rows(const std::string& path, bool json) {
  add("--output", path, [json](const std::string& file) { RowWriter::check(file, json); });
}

void print(const std::string& text) { write_file("-", text); }

int run(int argc, const char* const* argv) {
  CLI::App app;
  HelpPage page{.path = "warpwalk", .summary = "Graph embeddings on CUDA and on the CPU"};
  page.entries.push_back({"Options", {"--version"}, "", "Print the version."});
  app.set_version_flag("--version", fmt::format("warpwalk {}", version()));
  app.require_subcommand(0, 1);
  const Command root(&app, &page);
  for (const auto add :
       {add_train, add_walk, add_info, add_convert, add_generate, add_transe, add_graphs,
        add_predict, add_neighbors, add_recommend, add_cluster, add_tune, add_report})
    add(root);
  const Command evaluate = root.add_group("evaluate", "Score vectors, or a graph's links");
  for (const auto add :
       {add_evaluate_nodes, add_evaluate_links, add_evaluate_triples, add_evaluate_graphs})
    add(evaluate);
  add_help(root, page);
  prepare_process();
  try {
    parse_and_run(app, page, argc, argv);
    return 0;
  } catch (const Interrupted& error) {
    return fail(error.what(), interrupted_status());
  } catch (const InputError& error) {
    return fail(error.what() + hint_about_flags(error.what(), {argv, argv + argc}), 2);
  } catch (const OutputError& error) {
    // A reader such as `head` has all that it wants, which needs no message.
    return error.cause() == std::errc::broken_pipe ? broken_pipe_status() : fail(error.what(), 1);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", 1);
  } catch (const std::exception& error) {
    return fail(error.what(), 1);
  }
}

}  // namespace warpwalk::cli
