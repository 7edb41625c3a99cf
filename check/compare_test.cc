#include "check/compare.h"

#include <string>
#include <vector>

#include "check/explain.h"
#include "gtest/gtest.h"
#include "scenario/text.h"

namespace clobber {
namespace {

// A read of two rows, and a host block with the bytes that a correct driver returns.
class RectReadComparisonTest : public testing::Test {
 protected:
  RectReadComparisonTest() : host_block_(16 + 2 * kGuardBytes, kHostPoison) {
    GetHostPointer()[0] = GetHostPointer()[2] = GetHostPointer()[10] = 9;
    GetHostPointer()[1] = GetHostPointer()[3] = GetHostPointer()[9] = GetHostPointer()[11] = 0;
    GetHostPointer()[8] = 9;
  }
  uint8_t* GetHostPointer() { return &host_block_[kGuardBytes]; }

  std::string DescribeMismatch() {
    const std::optional<Mismatch> mismatch = FindMismatch(plan_, {{2, host_block_}});
    if (!mismatch) return "no mismatch";
    const WrongElement element =
        *ExplainMismatch(plan_, DeviceModel::GetUnboundedModel(), *mismatch).element;
    return absl::StrCat(element.location, " is ", element.actual, ", not ", element.expected,
                        ", after ", element.last_writer.substr(0, 6));
  }

 private:
  const ExecutionPlan plan_ =
      *MakePlan(*ParseScenario("clobber 1\n"
                               "buffer a size=16\n"
                               "fill a pattern_size=2 data=ushort(9)\n"
                               "read_rect a origin=4 region=4,2 host_row_pitch=8\n"
                               "stop\n"),
                DeviceModel::GetUnboundedModel());
  std::vector<uint8_t> host_block_;
};

TEST_F(RectReadComparisonTest, ReportsWrongElementAndLastWriter) {
  EXPECT_EQ(DescribeMismatch(), "no mismatch");
  GetHostPointer()[11] = 1;
  EXPECT_EQ(DescribeMismatch(), "ushort 5 (byte 10) is 265 (0x109), not 9, after fill a");
}

TEST_F(RectReadComparisonTest, DetectsWritesOutsideRegion) {
  for (const int offset : {-64, -1, 4, 7, 12, 79}) {
    GetHostPointer()[offset] = 0;
    EXPECT_EQ(DescribeMismatch(),
              absl::StrCat("host byte ", offset, " is 0, not 165 (0xa5), after read_r"));
    GetHostPointer()[offset] = kHostPoison;
  }
}

}  // namespace
}  // namespace clobber
