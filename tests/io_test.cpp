#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

#include "io/disk_cache.hpp"
#include "io/npy.hpp"
#include "io/staged_file.hpp"
#include "support/backends.hpp"
#include "support/files.hpp"

namespace mixula::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

template <class T>
std::string bytes_of(const std::vector<T>& values, std::endian order = std::endian::little) {
  std::string bytes;
  for (const T value : values) {
    auto item = std::bit_cast<std::array<char, sizeof(T)>>(value);
    if (order != std::endian::native) std::ranges::reverse(item);
    bytes.append(item.begin(), item.end());
  }
  return bytes;
}

std::string npy(const std::string& type, const std::string& shape, const std::string& data, bool fortran = false,
                char version = 1) {
  const std::string header =
      "{'descr': '" + type + "', 'fortran_order': " + (fortran ? "True" : "False") + ", 'shape': (" + shape + "), }\n";
  return "\x93NUMPY" + std::string{version, 0, char(header.size())} + std::string(version == 1 ? 1 : 3, '\0') + header +
         data;
}

class Npy : public testing::Test {
 protected:
  [[nodiscard]] std::vector<double> read(const std::string& bytes) const {
    io::NpyReader file(scratch.write("a.npy", bytes));
    return file.read_rows(0, file.rows(), 1e300);
  }

  Scratch scratch;
};

TEST_F(Npy, EveryLayoutReadsTheSame) {
  const std::vector<double> values{1, 2, 3, 4, 5, 6};
  for (const std::string& bytes : {
           npy("<f8", "2, 3", bytes_of(values)),
           npy("<f8", "2, 3", bytes_of<double>({1, 4, 2, 5, 3, 6}), true),
           npy("<f8", "2, 3", bytes_of(values), false, 2),
           npy(">f8", "2, 3", bytes_of(values, std::endian::big)),
           npy("<f4", "1, 2, 3", bytes_of<float>({1, 2, 3, 4, 5, 6})),
           npy("<i8", "2L, 3L", bytes_of<std::int64_t>({1, 2, 3, 4, 5, 6})),
           npy("|u1", "6,", bytes_of<std::uint8_t>({1, 2, 3, 4, 5, 6})),
           npy("<f2", "2, 3", bytes_of<std::uint16_t>({0x3c00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600})),
       }) {
    EXPECT_EQ(read(bytes), values) << bytes.substr(10, 60);
  }
  EXPECT_THAT(read(npy("<f8", "1,", bytes_of<double>({2e-320}))), ElementsAre(2e-320));
}

TEST_F(Npy, ABadFileIsRefusedWithTheCause) {
  const std::string two = bytes_of<double>({1, 2});
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "ends within the header"},
      {"1.0,2.0\n3.0,4.0\n", "not a .npy file"},
      {npy("<c16", "1,", two), "'<c16'"},
      {npy("<f8", "3,", two), "needs 24 bytes"},
      {npy("<f8", "1,", two), "needs 8 bytes"},
      {npy("<f8", "0, 2", ""), "(0, 2)"},
      {npy("<f8", "2, 2", two + bytes_of<double>({3, INFINITY})), "row 1, column 1"},
  };
  for (const auto& bad : cases) EXPECT_THAT(refusal_of([&] { return read(bad.first); }), HasSubstr(bad.second));
}

TEST_F(Npy, ADamagedHeaderIsReadWholeOrRefused) {
  const std::vector<double> values{1, 2, 3, 4, 5, 6};
  const std::string whole = npy("<f8", "2, 3", bytes_of(values));
  std::mt19937 random(6);
  int refused = 0;
  for (int trial = 0; trial < 400; ++trial) {
    std::string bytes = whole;
    bytes[random() % (whole.size() - 48)] = char(random());
    try {
      EXPECT_EQ(read(bytes).size(), values.size());
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 200);
}

TEST_F(Npy, AReferenceOfAnotherDimensionIsRefused) {
  const Spec spec{
      .potential = {"gaussian"}, .dim = 2, .step_size = 0.1, .reference = scratch.write_sample({1, 2, 3}, 3)};
  EXPECT_THAT(refusal_of([&] { return Ensemble(spec); }), HasSubstr("3 coordinates, but dim = 2"));
}

TEST(StagedFile, LeavesTheOldFileUnlessCommitted) {
  const Scratch scratch;
  const fs::path path = scratch.write("kept", "old");
  io::StagedFile(path).write("new");
  EXPECT_EQ(read_file(path), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch.path()), {}), 1);
}

class DiskCache : public testing::Test {
 protected:
  std::string fetch(const std::string& key) {
    return io::cached(key, [&] { return key + std::string(++made, '\0'); });
  }

  Scratch scratch;
  Variable folder{"MIXULA_CACHE_DIR", scratch.path()};
  int made = 0;
};

TEST_F(DiskCache, MakesEachEntryOnce) {
  const std::string first = fetch("a");
  EXPECT_NE(fetch("b"), first);
  EXPECT_EQ(fetch("a"), first);
  EXPECT_EQ(made, 2);
}

TEST_F(DiskCache, MakesADamagedEntryAgain) {
  fetch("a");
  const fs::path entry = fs::directory_iterator(scratch.path())->path();
  fs::resize_file(entry, fs::file_size(entry) - 1);
  EXPECT_EQ(fetch("a"), std::string("a\0\0", 3));
  fetch("a");
  EXPECT_EQ(made, 2);
}

TEST_F(DiskCache, WorksWithoutAWritableFolder) {
  const Variable blocked("MIXULA_CACHE_DIR", scratch.write("a file", "") / "below it");
  EXPECT_EQ(fetch("a"), std::string("a\0", 2));
}

}  // namespace
}  // namespace mixula::test
