#include <bit>
#include <cmath>
#include <random>

#include "base/files/output.h"
#include "io/text/float_text.h"
#include "support/files.h"

namespace warpwalk::testing {
namespace {

using ::testing::ElementsAre;

Vectors random_vectors(const std::vector<std::string>& names, uint32_t width) {
  std::mt19937 random(width);
  std::vector<float> values(names.size() * width);
  for (float& value : values) value = std::normal_distribution<float>()(random);
  return {Names::of(names), width, Array<float>::adopt(values)};
}

TEST(Vectors, EveryFormatKeepsNamesAndBits) {
  const Scratch scratch;
  for (const std::string file :
       {"v.txt", "v.emb.gz", "v.bin", "v.npy", "v.npz", "v.safetensors", "v.csv", "v.tsv"}) {
    for (const uint32_t width : {1, 2, 70}) {
      std::vector<std::string> names{"007", "7",  "nan", "é日本", "=1+1", "'=x",
                                     "'",   "-5", "a,b", "\"q\"", "#tag"};
      if (!file.ends_with("txt") && !file.ends_with("gz") && !file.ends_with("bin"))
        names.emplace_back(" New York");
      const Vectors written = random_vectors(names, width);
      write_vectors(written, scratch.path(file));
      const Vectors read = read_vectors(scratch.path(file));
      EXPECT_EQ(names_of(read.names()), names) << file;
      EXPECT_EQ(values_of(read), values_of(written)) << file;
    }
  }
}

TEST(Vectors, TextKeepsEveryBitOfAnyFloat) {
  std::mt19937 random(1);
  std::vector<float> values{0, -0.0F};
  for (const float edge : {1e-4F, 1e-3F, 0.01F, 0.1F, 1.0F, 10.0F})
    values.insert(values.end(), {edge, std::nextafter(edge, 0.0F), std::nextafter(edge, 99.0F)});
  for (int i = 0; i < 100'000; ++i)
    values.push_back(std::bit_cast<float>(static_cast<uint32_t>(
        i % 2 == 0 ? random() & 0xFF7FFFFF : 0x38000000 + random() % 0x0A000000)));
  for (const float value : values) {
    std::string text;
    append_floats(text, {&value, 1}, ' ');
    ASSERT_EQ(std::bit_cast<uint32_t>(std::strtof(text.c_str(), nullptr)),
              std::bit_cast<uint32_t>(value))
        << text;
  }
}

TEST(Vectors, FormulasStayText) {
  const Scratch scratch;
  write_vectors({Names::of(std::vector<std::string>{"=1+1", "-2", "@a", "-a"}), 1,
                 Array<float>::adopt(std::vector<float>(4))},
                scratch.path("v.csv"));
  EXPECT_EQ(contents(scratch.path("v.csv")), "name,x0\n'=1+1,0\n-2,0\n'@a,0\n'-a,0\n");
}

TEST(Vectors, OtherToolsFiles) {
  const Scratch scratch;
  for (const char* text :
       {"2 2\r\na 1 2 \r\nb 3 4.5 \r\n", "a 1 2\nb 3 4.5\n", ",0,1\na,1,2\nb,3,4.5\n",
        "id,0,1\na,1,2\nb,3,4.5\n", "a\t1\t2\nb\t3\t4.5", "n;x;y\na;1;2\nb;3;4,5\n",
        "a;1,0;2,0\nb;3,0;4,5\n", ",gene,x0,x1\n0,a,1,2\n1,b,3,4.5\n",
        "name,x1,x10\na,1,2\nb,3,4.5\n", "0,1,2\na,1,2\nb,3,4.5\n",
        "x0,x1,label,id\n1,2,7,a\n3,4.5,7,b\n",
        "nodeId,embedding\na,\"[1, 2]\"\nb,\"[3.\n 4.5]\"\n",
        "\"V1\" \"V2\"\n\"a\" 1 2\n\"b\" 3 4.5\n"}) {
    const Vectors read = read_vectors(scratch.write("v", text));
    EXPECT_THAT(names_of(read.names()), ElementsAre("a", "b")) << text;
    EXPECT_THAT(values_of(read), ElementsAre(1, 2, 3, 4.5)) << text;
  }
  EXPECT_THAT(values_of(read_vectors(scratch.write("v.csv", "sep=;\nTitle\nname;x\na;1,5\n"))),
              ElementsAre(1.5));
  for (const char* text :
       {"0.5 1\n2 3\n", "0,1\n0.5,1\n2,3\n", "x,y\n0.5,1\n2,3\n", ",0,1\n0,0.5,1\n1,2,3\n"}) {
    const Vectors read = read_vectors(scratch.write("v", text));
    EXPECT_THAT(names_of(read.names()), ElementsAre("0", "1")) << text;
    EXPECT_THAT(values_of(read), ElementsAre(0.5, 1, 2, 3)) << text;
  }
  EXPECT_THAT(names_of(read_vectors(scratch.write("v", "0704.1000 1 2\n0704.1001 3 4\n")).names()),
              ElementsAre("0704.1000", "0704.1001"));
  for (const char* header : {"id,x0,x1,x10,x2", "id,a0,a1,b0,b1"})
    EXPECT_EQ(
        read_vectors(scratch.write("v", header + std::string("\na,.1,.2,.3,.4\n"))).dimensions(),
        4);
  EXPECT_REFUSED(read_vectors(scratch.write("v.csv", "name,x0,x1\na,,1\nb,1,1\n")),
                 ":2: a value is missing");
  EXPECT_REFUSED(read_vectors(scratch.write("v", "gene,protein,x0,x1\na,c,1,2\nb,d,3,4\n")),
                 "heading `name`");
  EXPECT_REFUSED(read_vectors(scratch.write("v", "3 2\na 1 2\n")), "claims 3");
  EXPECT_REFUSED(read_vectors(scratch.write("v", "2 2\na 1 2\na 1 2\n")), ":3: the name");
  EXPECT_REFUSED(read_vectors(scratch.write("v", "2 2\na 1 2\nb 1\n")), ":3: the line has 1");
  EXPECT_REFUSED(read_vectors(scratch.write("v", "1 2\na 1 nan\n")), "not finite");
}

TEST(Vectors, ANameThatTheFormatCannotHoldIsRefused) {
  EXPECT_REFUSED(
      check_vector_output(Names::of(std::vector<std::string>{"a", "b c"}), Scratch().path("v.txt")),
      "\"b c\", which has a space in it; write .csv");
}

TEST(Output, AFailureLeavesTheOldFileAndNothingElse) {
  const Scratch scratch;
  const std::string path = scratch.write("v.txt", "old");
  const Vectors failing(Names::numbered(100'000), 4, [](uint32_t first, std::span<float>) {
    if (first > 90'000) throw Error("broken");
  });
  EXPECT_THROW(write_vectors(failing, path), Error);
  EXPECT_EQ(contents(path), "old");
  EXPECT_THAT(scratch.list(), ElementsAre("v.txt"));
}

TEST(Output, OneWriterAtATimeAndLinksAreFollowed) {
  const Scratch scratch;
  std::filesystem::create_symlink(scratch.write("real", "old"), scratch.path("link"));
  Output first(scratch.path("link"));
  EXPECT_REFUSED(Output::check(scratch.path("real")), "another run");
  first.write("new");
  first.commit();
  EXPECT_EQ(contents(scratch.path("real")), "new");
  EXPECT_REFUSED(Output::check(scratch.path("no/such/folder")), "No such file");
}

}  // namespace
}  // namespace warpwalk::testing
