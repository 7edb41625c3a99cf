// File system helpers for tests.
#ifndef CLOBBER_BASE_TESTING_H_
#define CLOBBER_BASE_TESTING_H_

#include <cstdlib>
#include <filesystem>
#include <string>

#include "base/system.h"
#include "gtest/gtest.h"

namespace clobber {

// An empty directory that the destructor removes.
class ScopedTestDirectory {
 public:
  ScopedTestDirectory() {
    std::string path_template = std::filesystem::temp_directory_path() / "clobber-test-XXXXXX";
    EXPECT_NE(mkdtemp(path_template.data()), nullptr) << path_template;
    path_ = path_template;
  }
  ScopedTestDirectory(const ScopedTestDirectory&) = delete;
  ScopedTestDirectory& operator=(const ScopedTestDirectory&) = delete;
  ~ScopedTestDirectory() { RemoveDirectoryTree(path_); }

  const Path& GetPath() const { return path_; }

 private:
  Path path_;
};

}  // namespace clobber

#endif  // CLOBBER_BASE_TESTING_H_
