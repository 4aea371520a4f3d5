#include <fmt/format.h>

#include <cmath>
#include <random>
#include <set>

#include "io/tensors/numpy.h"
#include "io/tensors/safetensors.h"
#include "support/files.h"
#include "warpwalk/transe.h"

namespace warpwalk::testing {
namespace {

constexpr const char* kBanner = "%%MatrixMarket matrix coordinate ";

std::string matrix(const std::string& rest) { return spell(graph_from(kBanner + rest)); }

TEST(MatrixMarket, Reads) {
  EXPECT_EQ(matrix("real symmetric\n% note\n3 3 1\n2 1 .5\n"), "1,2,3 | 1-2:0.5");
  EXPECT_EQ(matrix("pattern general\r\n2 2 1\r\n2 1\r\n"), "1,2 | 2>1");
  EXPECT_EQ(matrix("real symmetric\n%3 3 1\n2 1 5\n"), "1,2,3 | 1-2:5");
  EXPECT_EQ(matrix("pattern general\n1 2 1\n1 1\n"), "left:1,right:1,right:2 | left:1-right:1");
}

TEST(MatrixMarket, Refuses) {
  EXPECT_REFUSED(matrix("pattern general\n2 2 2\n1 2\n"), "claims 2 entries");
  EXPECT_REFUSED(matrix("pattern general\n2 2 1\n0 2\n"), ":3: the index");
  EXPECT_REFUSED(matrix("pattern general\n2000000000 2000000000 1\n1 2\n"), "far more");
  EXPECT_REFUSED(matrix("real general\n2 2 1\n1 2 -1\n"), "--unweighted");
  EXPECT_REFUSED(
      graph_from(kBanner + std::string("pattern general\n2 2 1\n1 2\n"), {.source = "1"}),
      "--source does not apply");
}

TEST(AdjacencyList, Reads) {
  EXPECT_EQ(spell(graph_from("a b c\nb a\nd\n", {}, "g.adjlist")), "a,b,c,d | a-b a-c");
  EXPECT_EQ(spell(graph_from("#run.py\n# GMT today\n# \na b c\n")), "a,b,c | a-b a-c");
  EXPECT_EQ(spell(graph_from("a: b c\n", {.format = "adjlist"})), "a,b,c | a-b a-c");
}

TEST(AdjacencyList, TabsSplitNamesThatHoldSpaces) {
  EXPECT_EQ(spell(graph_from("a b\tc\td\nc\td\n", {}, "g.adjlist")), "a b,c,d | a b-c a b-d c-d");
  EXPECT_EQ(spell(graph_from("a\tb c\nb\tc\n", {}, "g.adjlist")), "a,b,c | a-b a-c b-c");
}

TEST(Sif, Reads) {
  EXPECT_EQ(spell(graph_from("a pp b c\nd\n", {}, "g.sif")), "a,b,c,d | a-b a-c");
  EXPECT_EQ(spell(graph_from("a 1\tbinds to\tb\n", {.format = "sif"})), "a 1,b | a 1-b");
}

TEST(Metis, ReadsAndRefuses) {
  EXPECT_EQ(spell(graph_from("% note\n4 2\n3\n\n% more\n1 4\n3\n")), "1,2,3,4 | 1-3 3-4");
  EXPECT_EQ(spell(graph_from("3 2 011 2\n7 7 2 5\n7 7 1 5 3 6\n7 7 2 6\n")), "1,2,3 | 1-2:5 2-3:6");
  EXPECT_REFUSED(graph_from("3 2\n2\n1\n", {}, "g.metis"), "claims 2 edges");
  EXPECT_EQ(spell(graph_from("3 2\n2 1\n", {}, "g.graph")), "3,2,1 | 3-2 2-1");
}

TEST(Gexf, Reads) {
  const std::string text = R"(<gexf><graph defaultedgetype="directed">
      <attributes class="node"><attribute id="7" title="Code"/></attributes>
      <nodes><node id="0" label="a"><attvalues><attvalue for="7" value="x"/></attvalues></node>
      <node id="1" label="b"><attvalues><attvalue for="7" value="y"/></attvalues></node></nodes>
      <edges><edge source="1" target="0" weight="2.5"/></edges></graph></gexf>)";
  EXPECT_EQ(spell(graph_from(text)), "a,b | b>a:2.5");
  EXPECT_EQ(spell(graph_from(text, {.name_attribute = "code"})), "x,y | y>x:2.5");
  EXPECT_EQ(spell(graph_from(text, {.weighted = false, .name_attribute = "id"})), "0,1 | 1>0");
  EXPECT_REFUSED(graph_from(text, {.name_attribute = "other"}), "has none");
}

TEST(Graphml, GeneratedIdsGiveWayToNames) {
  const auto with_ids = [](const char* first, const char* second) {
    return fmt::format(R"(<graphml><key id="k" for="node" attr.name="name"/><graph>
        <node id="{0}"><data key="k">a</data></node><node id="{1}"><data key="k">b</data></node>
        <edge source="{0}" target="{1}"/></graph></graphml>)",
                       first, second);
  };
  EXPECT_EQ(spell(graph_from(with_ids("n0", "n1"))), "a,b | a-b");
  EXPECT_EQ(spell(graph_from(with_ids("n0", "n1"), {.name_attribute = "id"})), "n0,n1 | n0-n1");
  EXPECT_EQ(spell(graph_from(with_ids("x", "y"))), "x,y | x-y");
  EXPECT_EQ(spell(graph_from(with_ids("x", "y"), {.name_attribute = "name"})), "a,b | a-b");
}

TEST(OtherFormats, AreRefusedByName) {
  const std::pair<const char*, const char*> cases[] = {
      {"MATLAB 5.0 MAT-file", "MATLAB"},
      {"\x80\x04\x95", "pickle"},
      {"\xBA\x16\x4F\x2F", "fastText"},
      {"version https://git-lfs.github.com/spec/v1\nsize 1\n", "git lfs pull"},
      {"c roads\np sp 2 1\na 1 2 5\n", "DIMACS"},
      {"dl n = 2\ndata:\n1 2\n", "UCINET"},
      {"# a\nb 1\nc 2\n# b\nc 1\n", "LGL"},
      {"<graph label='x'><node id='1'/></graph>", "XGMML"},
      {"@prefix e: <http://example.org/> .\n", "Turtle"},
      {"#run\n# GMT today\n# \na 1\nb {}\n", "multiline"}};
  for (const auto& [text, name] : cases)
    EXPECT_THAT(refusal([&] { graph_from(text); }), ::testing::HasSubstr(name));
  const Scratch scratch;
  scratch.write("raw/num-node-list.csv", "2\n2\n");
  EXPECT_REFUSED(read_graph(scratch.write("raw/edge.csv", "0,1\n0,1\n")), "OGB");
  scratch.write("raw/num-node-list.csv", "2\n");
  EXPECT_REFUSED(read_graph(scratch.path("raw")), "give its file");
  EXPECT_EQ(read_graph(scratch.path("raw/edge.csv")).nodes(), 2);
}

TEST(NTriples, DecodesEscapesAndSetsGraphsAside) {
  const Scratch scratch;
  const KnowledgeGraph graph =
      read_triples(scratch.write("facts.txt",
                                 "<caf\\u00E9> <r> <\\U0001F600> <g> .\n<café> <r> "
                                 "<\\uD83D\\uDE00> _:g .\n<a> <r> \"1\" <g> .\n"));
  EXPECT_THAT(names_of(graph.entities), ::testing::ElementsAre("café", "😀"));
  EXPECT_EQ(graph.triples.size(), 1);
  EXPECT_REFUSED(read_triples(scratch.write("bad.nt", "<\\uD83D> <r> <b> .\n")), "no character");
}

TEST(Graphml, Reads) {
  EXPECT_EQ(spell(graph_from(R"(<?xml version="1.0"?><graphml>
      <key id="d0" for="edge" attr.name="weight"><default>4</default></key><key id="d1" for="edge" attr.name="weight"/>
      <graph edgedefault="directed"><node id="z"/><node id="a&amp;b"><graph><node id="c"/></graph></node>
      <edge source="c" target="z"><data key="d1"> 2 </data></edge><edge source="z" target="a&amp;b" directed="false"/>
      </graph></graphml>)")),
            "z,a&b,c | z>a&b:4 a&b>z:4 c>z:2");
}

TEST(Graphml, Refuses) {
  EXPECT_REFUSED(graph_from("<graphml>\n<graph><node id='a'/>"), ":2: broken XML");
  EXPECT_REFUSED(graph_from("<graphml><graph>\n\n<edge source='a'/></graph></graphml>"),
                 ":3: <edge> has no target");
  std::string nested = "<graphml>";
  for (int i = 0; i < 200; ++i) nested += "<graph><node id='a'>";
  for (int i = 0; i < 200; ++i) nested += "</node></graph>";
  EXPECT_REFUSED(graph_from(nested + "</graphml>"), "nested");
}

TEST(Gml, Reads) {
  EXPECT_EQ(spell(graph_from(R"(Creator "x" graph [ directed 1 edge [ source 7 target 3 value 2 ]
      node [ id 3 label "caf&#233; &Agrave;&yuml;&amp; [1]" graphics [ id 9 ] ] node [ id 7 label "b" ] ])",
                             {}, "g.gml")),
            "café Àÿ& [1],b | b>café Àÿ& [1]:2");
  EXPECT_EQ(spell(graph_from("graph [ node [ id 1 label \"x\" ] node [ id 2 label \"x\" ] edge [ "
                             "source 1 target 2 ] ]")),
            "1,2 | 1-2");
}

TEST(Gml, Refuses) {
  EXPECT_REFUSED(graph_from("graph [ node [ id 1 ]"), "cut short");
  EXPECT_REFUSED(graph_from("graph [ node [ id 1 ]\nedge [ source 1 target 2 ]\n]"),
                 ":2: an edge ends at");
  std::string nested = "graph [";
  for (int i = 0; i < 200; ++i) nested += " a [";
  EXPECT_REFUSED(graph_from(nested), "nested");
}

TEST(Pajek, Reads) {
  EXPECT_EQ(spell(graph_from("*Vertices 2\n1 \"a b\" 0.1\n2 c\n*Arcs\n*Edges\n1 2 3 c Blue\n")),
            "a b,c | a b-c:3");
  EXPECT_EQ(spell(graph_from("*vertices 3\n*arcslist\n1 2 3\n*edges\n2 3\n")),
            "1,2,3 | 1>2 1>3 2>3 3>2");
  EXPECT_EQ(spell(graph_from("*Vertices 2\n*Matrix\n0 2\n0 0\n")), "1,2 | 1>2:2");
  EXPECT_EQ(spell(graph_from("A title\n*Vertices 2\n*Arcs\n7: 2 1\n")), "1,2 | 2>1");
  EXPECT_TRUE(graph_from("*Vertices 3 1\n*Edges\n1 3\n").bipartite());
  EXPECT_REFUSED(graph_from("*Vertices 2000000000\n*Edges\n1 2\n"), "far more");
  EXPECT_REFUSED(graph_from("*Vertices 2\n*Edges\n1 3\n"), ":3: the vertex");
}

std::string write_csr(const Scratch& scratch, const std::vector<int32_t>& indices) {
  Output output(scratch.path("m.npz"));
  NpzWriter archive(output);
  const auto add = [&](const char* name, const char* type, const auto& values) {
    archive.start_array(name, type, std::array<uint64_t, 1>{values.size()});
    archive.write(bytes_of(std::span(values)));
  };
  add("format", "|S3", std::vector<std::array<char, 3>>{{'c', 's', 'r'}});
  add("shape", "<i8", std::vector<int64_t>{3, 3});
  add("indptr", "<i4", std::vector<int32_t>{0, 1, 1, 2});
  add("indices", "<i4", indices);
  add("data", "<f8", std::vector<double>{0.5, 2});
  archive.finish();
  output.commit();
  return scratch.path("m.npz");
}

TEST(SparseNpz, ReadsAndRefuses) {
  const Scratch scratch;
  EXPECT_EQ(spell(read_graph(write_csr(scratch, {1, 0}))), "0,1,2 | 0-1:0.5 0-2:2");
  EXPECT_REFUSED(read_graph(write_csr(scratch, {1, 3})), "outside the matrix");
  EXPECT_REFUSED(graph_from(contents(scratch.path("m.npz")).substr(0, 300)), "whole");
}

Graph random_graph(std::mt19937& random) {
  const std::vector<std::string> pieces{"a", "#", "%", "\"", " ", ",",      ";", "\t",
                                        "0", "7", "é", "{",  "=", "source", "|", "1,5"};
  std::set<std::string> distinct;
  for (const size_t count = 1 + random() % 9; distinct.size() < count;) {
    std::string name;
    for (size_t i = random() % 3; i < 3; ++i) name += pieces[random() % pieces.size()];
    distinct.insert(name);
  }
  std::vector<std::string> names(distinct.begin(), distinct.end());
  std::ranges::shuffle(names, random);
  std::vector<uint32_t> ends(2 * (random() % 10));
  for (uint32_t& end : ends) end = random() % names.size();
  std::vector<double> weights(random() % 2 * ends.size() / 2);
  for (double& weight : weights)
    weight = std::ldexp(static_cast<float>(1 + random()), static_cast<int>(random() % 80) - 60);
  return make_graph(Names::of(names), ends, weights,
                    {.directed = random() % 2 == 0, .bipartite = random() % 3 == 0});
}

TEST(WriteGraph, LosesNothing) {
  std::mt19937 random(5);
  const Scratch scratch;
  for (int trial = 0; trial < 400; ++trial) {
    const Graph graph = random_graph(random);
    const std::string path =
        scratch.path(std::array{"g.wwg", "g.txt", "g.csv", "g.tsv.gz"}[trial % 4]);
    write_graph(graph, path);
    SCOPED_TRACE(trial % 4 == 0 || trial % 4 == 3 ? path : contents(path));
    const Graph read = read_graph(path);
    ASSERT_EQ(spell(read), spell(graph));
    ASSERT_TRUE(std::ranges::equal(read.sides, graph.sides));
    ASSERT_EQ(read.directed, graph.directed);
  }
}

TEST(BinaryGraph, EveryFlippedBitAndEveryCutIsRefused) {
  const Scratch scratch;
  write_graph(graph_from("a b 2\nb c 3\n"), scratch.path("g.wwg"));
  const std::string whole = contents(scratch.path("g.wwg"));
  for (size_t at = 0; at < whole.size(); ++at) {
    std::string flipped = whole;
    flipped[at] = static_cast<char>(flipped[at] ^ (1 << at % 8));
    EXPECT_REFUSED(read_graph(scratch.write("bad.wwg", flipped)), "bad.wwg");
    EXPECT_REFUSED(read_graph(scratch.write("bad.wwg", whole.substr(0, at))), "bad.wwg");
  }
  EXPECT_EQ(spell(read_graph(scratch.path("g.wwg"), {.min_weight = 3})), "a,b,c | b-c:3");
}

}  // namespace
}  // namespace warpwalk::testing
