// The layout of a checkpoint, and the files around it.
#include "io/checkpoint_file.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <random>

#include "io/checksum.hpp"
#include "study/checkpoint_timer.hpp"
#include "support/backends.hpp"
#include "support/files.hpp"

namespace mixula::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

TEST(Checksum, IsCrc32cHoweverTheBytesAreCut) {
  EXPECT_EQ(io::checksum(std::string(32, '\0')), 0x8A91'36AA);
  const std::string_view digits = "123456789";
  for (std::size_t cut = 0; cut <= digits.size(); ++cut) {
    EXPECT_EQ(io::checksum(digits.substr(cut), io::checksum(digits.substr(0, cut))), 0xE306'9283) << cut;
  }
}

class CheckpointLayout : public testing::Test {
 protected:
  void fill(std::int64_t count, std::vector<std::int64_t> lengths) {
    chains = count;
    row_bytes = std::move(lengths);
    arrays.clear();
    for (const std::int64_t row : row_bytes) {
      std::ranges::generate(arrays.emplace_back(chains * row, '\0'), [&] { return char(random()); });
    }
  }

  [[nodiscard]] std::vector<std::int64_t> random_cuts() {
    std::vector<std::int64_t> cuts{0, chains};
    for (int i = 0; i < 3; ++i) cuts.push_back(std::int64_t(random() % chains));
    std::ranges::sort(cuts);
    return cuts;
  }

  /// Writes the ranges between the cuts, last first, each through a handle of its own.
  std::string written(const std::vector<std::int64_t>& cuts) {
    io::StagedFile staged(path);
    io::CheckpointFile::begin(staged, std::array<std::string_view, 3>{"one", "", "three"}, chains, row_bytes);
    for (std::size_t i = cuts.size() - 1; i-- > 0;) {
      io::CheckpointFile(staged.staged_path())
          .write_chains(cuts[i], cuts[i + 1] - cuts[i], [&](std::size_t array, std::int64_t at, std::span<char> bytes) {
            arrays[array].copy(bytes.data(), bytes.size(), cuts[i] * row_bytes[array] + at);
          });
    }
    staged.commit();
    return read_file(path);
  }

  [[nodiscard]] std::vector<std::string> read(const std::vector<std::int64_t>& cuts) const {
    const io::CheckpointFile file(path);
    std::vector<std::string> found;
    for (const std::int64_t row : file.row_bytes()) found.emplace_back(file.chains() * row, '\0');
    for (std::size_t i = 0; i + 1 < cuts.size(); ++i) {
      file.read_chains(cuts[i], cuts[i + 1] - cuts[i], [&](std::size_t array, std::int64_t at, std::string_view bytes) {
        found[array].replace(cuts[i] * row_bytes[array] + at, bytes.size(), bytes);
      });
    }
    return found;
  }

  std::string refusal_for(const std::string& bytes) {
    folder.write("checkpoint.bin", bytes);
    return refusal_of([&] { return read({0, chains}); });
  }

  Scratch folder;
  fs::path path = folder.path() / "checkpoint.bin";
  std::mt19937 random{5};
  std::int64_t chains = 0;
  std::vector<std::int64_t> row_bytes;
  std::vector<std::string> arrays;
};

TEST_F(CheckpointLayout, AnyRangesOfChainsWriteAndReadTheSameFile) {
  // More chains than are taken at once, and rows longer than what is moved at once.
  for (const auto& [count, row] : {std::pair{1, 4}, std::pair{70'001, 20}, std::pair{3, 1'200'004}}) {
    fill(count, {row, 8});
    const std::string whole = written({0, chains});
    EXPECT_TRUE(written(random_cuts()) == whole) << count;
    EXPECT_TRUE(read(random_cuts()) == arrays) << count;
    EXPECT_THAT(io::CheckpointFile(path).sections(), testing::ElementsAre("one", "", "three"));
  }
}

TEST_F(CheckpointLayout, EveryCutAndEveryChangedByteIsRefused) {
  fill(5, {12, 8});
  const std::string whole = written({0, chains});
  for (std::size_t i = 0; i < whole.size(); ++i) {
    EXPECT_THAT(refusal_for(whole.substr(0, i)), HasSubstr("truncated")) << i;
    std::string changed = whole;
    changed[i] = char(changed[i] ^ (1 << random() % 8));
    EXPECT_THAT(refusal_for(changed), testing::ContainsRegex(i < 8    ? "not a checkpoint"
                                                             : i < 12 ? "format version"
                                                                      : "damaged|truncated"))
        << i;
  }
  EXPECT_THAT(refusal_for(whole + "x"), HasSubstr("damaged"));
}

TEST_F(CheckpointLayout, ARangeThatWasNeverWrittenIsRefusedAlone) {
  fill(10, {4});
  written({0, 7});
  EXPECT_EQ(read({0, 7})[0].substr(0, 28), arrays[0].substr(0, 28));
  EXPECT_THAT(refusal_of([&] { return read({5, 10}); }), HasSubstr("damaged in row 7"));
}

TEST(StaleFiles, OnlyOurOwnAreRemoved) {
  const Scratch folder;
  const fs::path stale = folder.write("checkpoint.bin.0123abcd.partial", "x");
  const fs::path users = folder.write("notes.partial", "x");
  const fs::path link = folder.path() / "link.0123abcd.partial";
  fs::create_symlink(users, link);
  io::remove_stale_files(folder.path());
  EXPECT_FALSE(fs::exists(stale));
  EXPECT_TRUE(fs::exists(link));
  EXPECT_TRUE(fs::exists(users));
}

TEST(CheckpointTimer, KeepsTheCostToAFewPercentOfAnyRun) {
  for (const double bytes : {1e4, 1e9, 1e11}) {
    for (const double bytes_per_second : {2e7, 2e9}) {
      study::CheckpointTimer timer({}, bytes);
      double writing = 0;
      double now = 0;
      for (; now < 1e7; now += 10) {  // NOLINT(*-float-loop-counter,cert-flp30-c): a clock
        if (!timer.is_due(now)) continue;
        timer.note_written(now, now + bytes / bytes_per_second);
        writing += bytes / bytes_per_second;
        now += bytes / bytes_per_second;
      }
      EXPECT_GT(writing, 0);
      EXPECT_LT(writing / now, 0.026) << bytes;
    }
  }
  EXPECT_FALSE(study::CheckpointTimer({}, 1e6).is_due_at_end(1));
  EXPECT_TRUE(study::CheckpointTimer({}, 1e6).is_due_at_end(11));
  EXPECT_FALSE(study::CheckpointTimer({}, 1e10).is_due_at_end(100));
  EXPECT_TRUE(study::CheckpointTimer({.resume = true}, 1e10).is_due_at_end(0));
}

}  // namespace
}  // namespace mixula::test
