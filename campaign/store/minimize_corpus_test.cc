#include "campaign/store/minimize_corpus.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/testing.h"

namespace clobber {
namespace {

TEST(MinimizeCorpus, CoversAllFeaturesWithMinimalFileSet) {
  const ScopedTestDirectory directory;
  std::vector<Path> files;
  for (const char* statements :
       {"marker", "marker\nbarrier\nflush", "barrier", "sampler s", "nonsense"}) {
    files.push_back(directory.GetPath() / std::to_string(files.size()));
    ASSERT_TRUE(WriteFile(files.back(), std::string("clobber 1\n") + statements).ok());
  }
  EXPECT_THAT(*MinimizeCorpus(files), testing::UnorderedElementsAre(files[1], files[3]));
}

}  // namespace
}  // namespace clobber
