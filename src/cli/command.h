// What the commands share: options from fields, the graph argument, and the console.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cli/help.h"
#include "warpwalk/files.h"
#include "warpwalk/options.h"

namespace CLI {
class App;
}

namespace warpwalk::cli {

/// A command or a group of them. It keeps CLI11, which is slow to compile, in one file.
class Command {
 public:
  Command(CLI::App* app, HelpPage* page);

  Command add_command(const std::string& name, const std::string& help,
                      const std::string& example) const;
  Command add_group(const std::string& name, const std::string& help) const;

  void add_fields(const Fields& fields, const std::string& heading = "Options") const;
  /// `names` is as CLI11 spells it: "GRAPH,--input" is a positional argument and a flag.
  void add_argument(const std::string& names, std::string& value, const std::string& help,
                    bool required = true) const;
  void add_arguments(const std::string& names, std::vector<std::string>& values,
                     const std::string& help, bool required = true) const;

  /// `run` is called once the command line has been parsed.
  void on_run(std::function<void()> run) const;

 private:
  void describe_argument(const std::string& names, const std::string& help, bool required,
                         bool repeats) const;

  CLI::App* app_;
  HelpPage* page_;
};

/// The graph that a command reads.
struct GraphInput {
  std::vector<std::string> paths;
  ReadOptions options;

  void add_to(const Command& command, bool required = true);
  Graph read(unsigned threads, const Monitor& monitor) const {
    return read_graph(paths, options, threads, monitor);
  }
};

struct LabelInput {
  std::string path;
  LabelOptions options;

  void add_to(const Command& command, bool required);
  Labels read(const Monitor& monitor) const {
    return path.empty() ? Labels() : read_labelled_table(path, options, monitor);
  }
};

/// The fields with these names, or without them.
Fields only(Fields fields, std::initializer_list<std::string_view> names);
Fields without(Fields fields, std::initializer_list<std::string_view> names);

Field output_format_field(std::string& format);

/// A command's outputs. They are all named before any input is read, so that one which cannot be
/// made, or which is also an input, is refused before any work. An empty path is no output.
class Outputs {
 public:
  void add(const std::string& option, const std::string& path,
           const std::function<void(const std::string&)>& check);
  /// `init` may name the same vectors or folder, which the run then updates.
  void add_trained(const std::string& path, const std::string& init,
                   const std::function<void(const std::string&)>& check);
  void add_checkpoint(const DriverOptions& driver);
  void add_stats(const std::string& path);
  /// For a RowWriter.
  void add_rows(const std::string& path, bool json);

 private:
  FileLedger ledger_;
};

/// Throws Error if standard output cannot take it.
void print(const std::string& text);

void add_train(const Command& root);
void add_walk(const Command& root);
void add_info(const Command& root);
void add_convert(const Command& root);
void add_generate(const Command& root);
void add_transe(const Command& root);
void add_graphs(const Command& root);
void add_predict(const Command& root);
void add_neighbors(const Command& root);
void add_recommend(const Command& root);
void add_cluster(const Command& root);
void add_tune(const Command& root);
void add_report(const Command& root);
void add_evaluate_nodes(const Command& evaluate);
void add_evaluate_links(const Command& evaluate);
void add_evaluate_triples(const Command& evaluate);
void add_evaluate_graphs(const Command& evaluate);

/// Returns the exit status.
int run(int argc, const char* const* argv);

}  // namespace warpwalk::cli
