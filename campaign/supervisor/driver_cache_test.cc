#include "campaign/supervisor/driver_cache.h"

#include <gtest/gtest.h>

#include <string>

namespace clobber {
namespace {

TEST(DriverCache, ReplacesFullDirectoryAndRemovesItAfterLastRelease) {
  DriverCache cache(1 << 20, absl::ZeroDuration());
  auto first_directory = cache.GetCurrentDirectory().value();
  const Path path = first_directory->GetPath();
  EXPECT_EQ(cache.GetCurrentDirectory().value(), first_directory);
  ASSERT_TRUE(WriteFile(path / "kernel", std::string(2 << 20, 'k')).ok());
  EXPECT_NE(cache.GetCurrentDirectory().value(), first_directory);
  EXPECT_TRUE(IsExistingPath(path / "kernel"));
  first_directory = nullptr;
  EXPECT_FALSE(IsExistingPath(path));
}

}  // namespace
}  // namespace clobber
