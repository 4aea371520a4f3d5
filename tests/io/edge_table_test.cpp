#include <fmt/format.h>

#include <random>

#include "base/files/output.h"
#include "support/files.h"

namespace warpwalk::testing {
namespace {

using namespace std::string_literals;

TEST(EdgeTable, DialectsOfAnUnweightedGraph) {
  for (const char* text : {
           "a b\nb c\nc a\n",
           "a b\r\nb c\r\nc a",
           "a b\rb c\rc a\r",
           "\xEF\xBB\xBF"
           "a\tb\nb\tc\nc\ta\n",
           "  a   b \n\n b\tc\t\n \nc a\n",
           "a\t\tb\nb\t\tc\nc\t\ta\n",
           "a,b\nb,c\n,\nc,a\n",
           "a, b\nb, c\nc , a\n",
           "a;b;\nb;c;\nc;a;\n",
           "a::b\nb::c\nc::a\n",
           "one\ttwo\n1\ta\tb\n2\tb\tc\n3\tc\ta\n",
           "gene1,gene2,source\na,b,x\nb,c,x\nc,a,y\n",
           "start,end,node1,node2\n5,6,a,b\n7,8,b,c\n7,9,c,a\n",
           "user,friend,from,to\na,b,2001,2002\nb,c,2001,2003\nc,a,2002,2003\n",
           "0,1\na,b\nb,c\nc,a\n",
           "src,dst,features\na,b,1,2,3\nb,c,1,2,3\nc,a,1,2,3\n",
           "sender,receiver,size\na,b,1\nb,c,2\nc,a,3\n",
           ":START_ID,:END_ID,:TYPE\na,b,DIRECTED\nb,c,WROTE\nc,a,WROTE\n",
           "a|b\nb|c\nc|a\n",
           "\"a\",\"b\"\n\"b\",\"c\"\n\"c\",\"a\"\n",
           "# one\n% two\n#three words here\na b # why\nb c\n# later\nc a\n",
           "SOURCE,Target\na,b\nb,c\nc,a\n",
           "My links\n\nfrom,to\na,b\nb,c\nc,a\n",
           "My links,,\n,,\nfrom,to,\na,b,\nb,c,\nc,a,\n",
           "A few links\nfrom to\na b\nb c\nc a\n",
           "sep=;\nfrom;to\na;b\nb;c\nc;a\n",
           ",x,y\n0,a,b\n1,b,c\n2,c,a\n",
           "\"from\" \"to\"\n\"1\" \"a\" \"b\"\n\"2\" \"b\" \"c\"\n\"3\" \"c\" \"a\"\n",
           "a b {}\nb c {'color': 'weight: 1'}\nc a {}\n",
           "#src\tdst\ttime\na\tb\t5\nb\tc\t6\nc\ta\t7\n",
           "# src dst time\na b 5\nb c 6\nc a 7\n",
           "note,target,source\n\"x,\n\"\"y\"\"\",b,a\n,c,b\nz,a,c\n",
           "from,to\na,b\n\xEF\xBB\xBF"
           "from,to\nb,c\nc,a\n",
       }) {
    SCOPED_TRACE(text);
    EXPECT_EQ(refusal([&] { EXPECT_EQ(spell(graph_from(text)), "a,b,c | a-b a-c b-c"); }), "");
  }
}

TEST(EdgeTable, DialectsOfAWeightedGraph) {
  for (const char* text : {
           "a b 1.5\nb c 2\n",
           "a b +15e-1\nb c 2.\n",
           "a;b;1,5\nb;c;2\n",
           "a b 1,5\nb c 2,0\n",
           "a\tb\t1,50\nb\tc\t2\n",
           "a;b;1,500\nb;c;2,000\n",
           "a,b,\"1,5\"\nb,c,2\n",
           "x,y,Weight\na,b,1.5\nb,c,2\n",
           "Weight,to,from\n1.5,b,a\n2,c,b\n",
           "a b {'weight': 1.5}\nb c {'n': [1, 2], 'weight': np.int64(2)}\n",
           "a,b,{'weight': 1.5, 'x': 1}\nb,c,{'weight': 2, 'x': 1}\n",
           ",0,1,2\n0,a,b,1.5\n1,b,c,2\n",
           ":START_ID,:END_ID,weight:float\na,b,1.5\nb,c,2\n",
           ",a,b,c\na,0,1.5,0\nb,1.5,0,2\nc,0,2,0\n",
           "name;c;b;a\na;;1,5;\nb;2;;1,5\nc;;2;\n",
           "a b c\n0 1.5 0\n1.5 0 2\n0 2 0\n",
           "a b c\na 0 1.5 0\nb 0 0 2\nc 0 0 0\n",
           "a 0 1.5 0\nb 1.5 0 2\nc 0 2 0\n",
           "Title\nx,y,weight\na,b,1.5\nb,c,2\n",
           "% sym posweighted\n% 2 3 3\na b 1.5 99\nb c 2 98\n",
           "Source,Target,Type,Id,Weight\na,b,Undirected,0,1.5\nb,c,Undirected,1,2\n",
       }) {
    SCOPED_TRACE(text);
    EXPECT_EQ(refusal([&] { EXPECT_EQ(spell(graph_from(text)), "a,b,c | a-b:1.5 b-c:2"); }), "");
  }
}

TEST(EdgeTable, NamesAreBytes) {
  EXPECT_EQ(spell(graph_from("u v\nv w\n")), "u,v,w | u-v v-w");
  EXPECT_EQ(spell(graph_from("nan 007\n7 NA\n123456789012345678901 é\n")),
            "nan,007,7,NA,123456789012345678901,é | nan-007 7-NA 123456789012345678901-é");
  EXPECT_EQ(spell(graph_from("New York\tLos Angeles\nNew York\tSan Jose\n")),
            "New York,Los Angeles,San Jose | New York-Los Angeles New York-San Jose");
  EXPECT_EQ(spell(graph_from("#metoo #timesup\na #metoo\n#timesup a\n")),
            "#metoo,#timesup,a | #metoo-#timesup #metoo-a #timesup-a");
  EXPECT_EQ(spell(graph_from("5\" \"x\n\"y\"z w\n")), "5\",\"x,\"y\"z,w | 5\"-\"x \"y\"z-w");
}

TEST(EdgeTable, DeclaredDirectionAndSides) {
  EXPECT_EQ(spell(graph_from("Source,Target,Type\na,b,Directed\nb,c,Undirected\n")),
            "a,b,c | a>b b>c c>b");
  EXPECT_EQ(spell(graph_from("% asym unweighted\n1 2\n", {.directed = false})), "1,2 | 1-2");
  EXPECT_EQ(spell(graph_from("% bip unweighted\n1 1\n2 1\n")),
            "left:1,right:1,left:2 | left:1-right:1 right:1-left:2");
  EXPECT_EQ(spell(graph_from("u i\nv i\n", {.bipartite = true})), "u,i,v | u-i i-v");
}

TEST(EdgeTable, TheHeaderSaysHowManyKindsThereAre) {
  const auto nodes = [](const std::string& header, const ReadOptions& options = {}) {
    return graph_from(header + "\n1,2\n2,3\n", options).nodes();
  };
  for (const char* header : {"node1,node2", "user_id,friend_id", "paper,cited_paper",
                             "PULocationID,DOLocationID", "V1,V2", ":START_ID(A),:END_ID(A)"})
    EXPECT_EQ(nodes(header), 3) << header;
  for (const char* header : {"userId,movieId", "ISBN,User-ID", "user_id:token,item_id:token",
                             "customers,products", ":START_ID(A),:END_ID(B)"}) {
    EXPECT_EQ(nodes(header), 4) << header;
    EXPECT_EQ(nodes(header, {.bipartite = false}), 3) << header;
  }
  for (const char* header : {"drug,disease", "drug,target", "u,i", "employee,boss"}) {
    EXPECT_REFUSED(nodes(header), "--bipartite if") << header;
    EXPECT_TRUE(graph_from(std::string(header) + "\n1,5\n2,5\n").bipartite());
  }
  std::string late = "drug,disease\n";
  for (int i = 0; i < 2000; ++i) late += fmt::format("{},{}\n", i, i + 5000);
  EXPECT_REFUSED(graph_from(late + "1,2\n"), "--bipartite if");
}

TEST(EdgeTable, OrdinaryWeightedListsAreNotQuestioned) {
  for (const char* row : {"{0}\t{1}\t2", "0\t{1}\t{2}", "{0},{1},{2}.5", "u{3} {2} {3}",
                          "9{3}00000000 {2} {3}", "92{3}\t272.{2}\t3"}) {
    std::string text;
    for (int i = 0; i < 200; ++i)
      text += fmt::format(fmt::runtime(row), i, i + 1, 1 + i * 7 % 9, 1 + i * 31 % 90) + '\n';
    EXPECT_EQ(refusal([&] { EXPECT_TRUE(graph_from(text).weighted()); }), "") << row;
  }
}

TEST(EdgeTable, MatricesAsPandasAndRSaveThem) {
  const std::string ring = "0,1,2,3,4 | 0-1 0-4 1-2 2-3 3-4";
  EXPECT_EQ(spell(graph_from("0,1,2,3,4\n0,1,0,0,1\n1,0,1,0,0\n0,1,0,1,0\n0,0,1,0,1\n1,0,0,1,0\n")),
            ring);
  EXPECT_EQ(spell(graph_from("0,0,1,0,0,1\n1,1,0,1,0,0\n2,0,1,0,1,0\n3,0,0,1,0,1\n4,1,0,0,1,0\n")),
            ring);
  EXPECT_EQ(spell(graph_from(",a.1,X2\na-1,0,1\n2,1,0\n")), "a-1,2 | a-1-2");
  EXPECT_REFUSED(graph_from(",x,y,All\na,1,0,1\nb,0,1,1\nAll,1,1,2\n"), "totals");
}

TEST(EdgeTable, ThreeEdgesWithWeightsAreNoMatrix) {
  EXPECT_EQ(spell(graph_from("1 2 3\n2 3 1\n3 1 2\n")), "1,2,3 | 1-2:3 1-3:2 2-3:1");
}

TEST(EdgeTable, ATwoModeMatrixHasTwoSides) {
  const Graph graph = graph_from("person,x,y,z\nann,1,0,1\nbo,0,1,0\n");
  EXPECT_EQ(spell(graph), "ann,bo,x,y,z | ann-x ann-z bo-y");
  EXPECT_THAT(graph.sides, ::testing::ElementsAre(0, 0, 1, 1, 1));
  EXPECT_EQ(graph_from("userId,1,2,3\n1,5,,\n2,,3,\n3,,,4\n4,,,1\n").nodes(), 7);
}

TEST(EdgeTable, ALateLineMayHaveASpaceForItsTab) {
  std::string text;
  for (int i = 0; i < 2000; ++i) text += fmt::format("{}\t{}\n", i, i + 1);
  EXPECT_EQ(describe(graph_from(text + "0 7\n")).edges, 2001);
  EXPECT_EQ(graph_from(text + "New York\t7\n").nodes(), 2002);
  EXPECT_REFUSED(graph_from("Los Angeles\t7\n" + text + "New York\n"), "cut short");
}

TEST(EdgeTable, RepeatsAndBlanksBecomeWeightsOnRequest) {
  const char* repeats = "a b 9\nb a 9\na b 9\na c 9\n";
  EXPECT_EQ(spell(graph_from(repeats, {.count_repeats = true})), "a,b,c | a-b:3 a-c:1");
  EXPECT_EQ(spell(graph_from(repeats, {.directed = true, .min_weight = 2, .count_repeats = true})),
            "a,b,c | a>b:2");
  EXPECT_REFUSED(graph_from(repeats, {.weighted = false, .count_repeats = true}), "contradict");
  for (const char* text :
       {"from,to,weight\na,b,\nb,c,2\n", "a,b,NA\nb,c,2\n", "a b {}\nb c {'weight': 2}\n"})
    EXPECT_EQ(spell(graph_from(text, {.missing_weight = 0.5})), "a,b,c | a-b:0.5 b-c:2") << text;
}

TEST(EdgeTable, Options) {
  EXPECT_EQ(spell(graph_from("9 a b 2\n",
                             {.source = "3", .target = "2", .weight = "4", .directed = true})),
            "b,a | b>a:2");
  EXPECT_EQ(spell(graph_from("a b 0\nb c 2\n", {.weighted = true})), "a,b,c | b-c:2");
  EXPECT_EQ(spell(graph_from("a b 1\nb c 2\n", {.weighted = false, .min_weight = 2})),
            "a,b,c | b-c");
  EXPECT_EQ(spell(graph_from("x,y\na,b\n", {.header = true})), "a,b | a-b");
  EXPECT_EQ(spell(graph_from("x,y\na,b\n", {.header = false})), "x,y,a,b | x-y a-b");
  EXPECT_EQ(spell(graph_from("a b\n#b c\n", {.comments = true})), "a,b | a-b");
  EXPECT_EQ(spell(graph_from("a b\n#b c\n", {.comments = false})), "a,b,#b,c | a-b #b-c");
  EXPECT_EQ(spell(graph_from("a b 1,234\n", {.decimal = "point"})), "a,b | a-b:1234");
  const Scratch scratch;
  EXPECT_EQ(spell(graph_from("a b\n", {.node_list = scratch.write("n.txt", "z\r\nb\r\n")})),
            "z,b,a | b-a");
  EXPECT_EQ(spell(graph_from("a b\n", {.node_list = scratch.write("n.csv", "Label,Id\nx y,z\n")})),
            "z,a,b | a-b");
}

TEST(EdgeTable, WhatIsWrongOrUnclearIsRefused) {
  const std::pair<std::string, const char*> cases[] = {
      {"", "empty"},
      {"# only\n", "no edge"},
      {"a b\nb c\nc\n", ":3: the line has 1 field"},
      {"a b 1\nb c\n", ":2: "},
      {"a b 1\nb c -1\n", ":2: the weight -1 is negative"},
      {"a b nan\n", ":1: the weight nan"},
      {"a b 1\nb c inf\n", "infinite"},
      {"a b 1\nb c 0\n", "--weighted or --unweighted"},
      {"a b 01\n", "--weighted or --unweighted"},
      {"a b 1247658439\n", "times"},
      {"a likes b\nb likes c\n", "transe"},
      {"1 2 3\n2 1\n3 1 4 5\n", "adjlist"},
      {"1 2 3 4\n2 1 3 4\n", "adjlist"},
      {"gene_a,gene_b\na,b\nb,c\n", "--header or --no-header"},
      {"cat dog\nfrom to\na b\n", "could be a title"},
      {"from,to\n1,2.0\n2,3.0\n", ".0 added"},
      {"0 1 2 3 4\n1 2 3 4 0\n", "transposed"},
      {"a b\n#b c\n", "--comments or --no-comments"},
      {"a b,c d\ne f,g h\n", "--delimiter"},
      {"a b 1,234\n", "--decimal"},
      {"\tbob\t2\n\tcy\t1\n", "a name is empty"},
      {"from,to\na,\nb,c\n", ":2: a name is empty"},
      {"from,to\na,\n", "\"to\" is empty"},
      {"to,weight\na,0.5\n", "holds weights"},
      {"from,to\na,b\n\"c,d\ne,f\n", ":3: a quote"},
      {"a b\ncaf\xE9 c\n", ":2: the name"},
      {"\xFF\xFE"
       "a\0 \0b\0"s,
       "UTF-16"},
      {"3 4\n0 1\n1 2\n0 2\n2 2\n", "count the nodes"},
      {"id,x,y\n1,a,b\n2,b,c\n", "--source"},
      {"a " + std::string(70'000, 'x') + "\n", "limit"}};
  for (const auto& [text, words] : cases)
    EXPECT_THAT(refusal([&] { graph_from(text); }), ::testing::HasSubstr(words))
        << text.substr(0, 50);
  EXPECT_REFUSED(read_graph(Scratch().path("missing.txt")), "missing.txt: No such file");
  EXPECT_REFUSED(graph_from("a b\n", {.weighted = true}), "--weighted");
  EXPECT_REFUSED(graph_from("from,to\na,b\n", {.weight = "w"}), "is not a column");
}

TEST(EdgeTable, LargeFilesReadAlikeOnAnyThreadCount) {
  std::mt19937 random(4);
  std::string text = "source,target,note\r\n";
  constexpr int kRecords = 150'000;
  for (int i = 0; i < kRecords; ++i)
    text += fmt::format("{},node number {},\"x\r\n1,2,y\"\r\n", random() % 5000, random() % 50);
  const Scratch scratch;
  const std::string path = scratch.write("large.csv", text + "02,2,\r\n");
  const Graph graph = read_graph(path, {}, 1);
  EXPECT_EQ(graph.nodes(), 5051);
  EXPECT_EQ(spell(read_graph(path, {}, 3)), spell(graph));
  EXPECT_REFUSED(read_graph(scratch.write("cut.csv", text + "7"), {}, 3),
                 fmt::format(":{}: ", 2 * kRecords + 2));
}

TEST(EdgeTable, GzipAndShards) {
  const Scratch scratch;
  scratch.write("parts/_SUCCESS", "x");
  scratch.write("parts/part-1.csv", "from,to\nb,c\n");
  write_file(scratch.path("parts/part-0.csv.gz"), "from,to\na,b\n");
  EXPECT_EQ(spell(read_graph(scratch.path("parts"))), "a,b,c | a-b b-c");
  const std::string packed = contents(scratch.path("parts/part-0.csv.gz"));
  EXPECT_REFUSED(graph_from(packed.substr(0, packed.size() - 3)), "gzip");
  scratch.write("parts/labels.txt", "a 1\n");
  EXPECT_REFUSED(read_graph(scratch.path("parts")), "labels.txt");
}

}  // namespace
}  // namespace warpwalk::testing
