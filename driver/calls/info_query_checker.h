// Helpers shared by the files that check clGet*Info queries.
#ifndef CLOBBER_DRIVER_CALLS_INFO_QUERY_CHECKER_H_
#define CLOBBER_DRIVER_CALLS_INFO_QUERY_CHECKER_H_

#include <cstring>
#include <initializer_list>
#include <optional>

#include "driver/calls/call_backend.h"

namespace clobber::calls {

// Checks the results of one clGet*Info `function` for one `object`.
struct InfoQueryChecker {
  CallBackend& backend;
  const ApiFunction& function;
  const Object& object;
  const char* spec_section;
  std::optional<Operand> extra_operand;

  void ExpectValue(ApiConstant parameter, size_t size, const Operand& expected,
                   cl_bitfield mask = ~cl_bitfield{0}) const {
    backend.CheckQuery(
        {function, &object, parameter, size, expected, spec_section, mask, extra_operand});
  }
  void ExpectUint(ApiConstant parameter, const Operand& expected) const {
    ExpectValue(parameter, sizeof(cl_uint), expected);
  }
  void ExpectSize(ApiConstant parameter, uint64_t expected) const {
    ExpectValue(parameter, sizeof(size_t), expected);
  }
  void ExpectPointer(ApiConstant parameter, const Operand& expected) const {
    ExpectValue(parameter, sizeof(void*), expected);
  }
  void ExpectString(ApiConstant parameter, const char* expected) const {
    ExpectValue(parameter, std::strlen(expected) + 1, expected);
  }
  // Checks that each of `parameters` succeeds and returns `size` bytes. The values are
  // implementation-defined.
  void ExpectResultSize(size_t size, std::initializer_list<ApiConstant> parameters) const {
    for (const ApiConstant parameter : parameters) ExpectValue(parameter, size, kZero, 0);
  }
  // Checks that `parameter` returns the parent's handle, or NULL if there is no parent. Skips the
  // check if the parent's name was redeclared.
  void ExpectParent(ApiConstant parameter, ObjectScope& scope) const {
    if (object.parent.name.empty()) {
      ExpectPointer(parameter, nullptr);
    } else if (const Object* parent = scope.ResolveLink(object.parent)) {
      ExpectPointer(parameter, parent);
    }
  }
};

// Checks the device queries that exist in API `version`, such as 120.
void CheckDeviceQueries(CallBackend& backend, const Object& device, int version);

}  // namespace clobber::calls

#endif  // CLOBBER_DRIVER_CALLS_INFO_QUERY_CHECKER_H_
