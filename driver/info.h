// Wrappers that return the results of clGet*Info calls as values.
#ifndef CLOBBER_DRIVER_INFO_H_
#define CLOBBER_DRIVER_INFO_H_

#include <CL/cl.h>

#include <cstddef>
#include <string>
#include <vector>

namespace clobber {

// `arguments` are the parameters of `query_function` that precede the size. If the query fails, for
// example because it requires a later OpenCL version, the result is zero or empty.
template <class T, class QueryFunction, class... Arguments>
T QueryInfo(QueryFunction query_function, Arguments... arguments) {
  T value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a handle.
  return query_function(arguments..., sizeof(T), &value, nullptr) == CL_SUCCESS ? value : T{};
}

template <class T, class QueryFunction, class... Arguments>
std::vector<T> QueryInfoList(QueryFunction query_function, Arguments... arguments) {
  size_t size = 0;
  if (query_function(arguments..., 0, nullptr, &size) != CL_SUCCESS || size == 0) return {};
  std::vector<T> entries((size + sizeof(T) - 1) / sizeof(T));
  if (query_function(arguments..., size, entries.data(), nullptr) != CL_SUCCESS) return {};
  return entries;
}

template <class QueryFunction, class... Arguments>
std::string QueryInfoString(QueryFunction query_function, Arguments... arguments) {
  std::vector<char> text = QueryInfoList<char>(query_function, arguments...);
  text.push_back('\0');
  return text.data();
}

// Returns the entries of a function that takes (..., capacity, entries, &count), such as
// clGetDeviceIDs.
template <class T, class QueryFunction, class... Arguments>
std::vector<T> EnumerateEntries(QueryFunction query_function, Arguments... arguments) {
  cl_uint entry_count = 0;
  if (query_function(arguments..., 0, nullptr, &entry_count) != CL_SUCCESS || entry_count == 0)
    return {};
  std::vector<T> entries(entry_count);
  if (query_function(arguments..., entry_count, entries.data(), nullptr) != CL_SUCCESS) return {};
  return entries;
}

}  // namespace clobber

#endif  // CLOBBER_DRIVER_INFO_H_
