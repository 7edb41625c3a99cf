#include "export/helpers.h"

#include <algorithm>
#include <initializer_list>
#include <vector>

namespace clobber::repro {
namespace {

struct HelperDefinition {
  const char* name;
  const char* text;
};

// Each helper follows the helpers that it uses. A multi-line helper starts with a blank line.
constexpr HelperDefinition kHelpers[] = {
    {"FAIL", R"(
#define FAIL(...) (printf("FAIL: " __VA_ARGS__), _exit(1)))"},
    {"CHECK",
     R"(#define CHECK(call) do { cl_int status_ = (call); if (status_) FAIL("line %d: expected CL_SUCCESS, got %d\n", __LINE__, status_); } while (0))"},
    {"REQUIRE",
     R"(#define REQUIRE(condition) if (!(condition)) puts("SKIP: unmet requirement: " #condition), exit(77))"},
    {"EXPECT_ELEMENTS", R"(
/* Checks that the `count` elements at `memory` equal the listed values, repeated cyclically. */
#define EXPECT_ELEMENTS(type, format, memory, count, ...) \
  for (size_t i = 0; i < count; i++) { \
    static const type values_[] = {__VA_ARGS__}; \
    type x, expected_ = values_[i % (sizeof values_ / sizeof x)]; \
    if (memcmp(memcpy(&x, memory + i * sizeof x, sizeof x), &expected_, sizeof x)) \
      FAIL("%s, element %zu: expected " format ", got " format "\n", #memory, i, expected_, x); \
  })"},
    {"EXPECT_IN_RANGE", R"(
/* Checks that `value` of each element x at `memory` is in its listed range, repeated cyclically. */
#define EXPECT_IN_RANGE(type, value, memory, count, ...) \
  for (size_t i = 0; i < count; i++) { \
    static const double values_[][2] = {__VA_ARGS__}; \
    const double *bounds_ = values_[i % (sizeof values_ / sizeof *values_)]; \
    type x; \
    memcpy(&x, memory + i * sizeof x, sizeof x); \
    double actual_ = value; \
    int is_outside_ = isnan(actual_) ? !isnan(*bounds_) : !(bounds_[0] <= actual_ && actual_ <= bounds_[1]); \
    if (is_outside_ || (actual_ == 0 && (signbit(actual_) ? !signbit(bounds_[0]) : signbit(bounds_[1])))) \
      FAIL("%s, element %zu: expected %.17g to %.17g, got %.17g\n", #memory, i, bounds_[0], bounds_[1], actual_); \
  })"},
    {"EXPECT_INFO_SIZE", R"(
#define EXPECT_INFO_SIZE(size, query, ...) \
  CHECK(query(__VA_ARGS__, 0, NULL, &size_)); \
  if (size_ != size) FAIL("%s: expected a size of %zu, got %zu\n", #__VA_ARGS__, (size_t)size, size_))"},
    {"EXPECT_INFO", R"(
/* Checks that the result of query(...), masked with `mask`, equals `expected`. */
#define EXPECT_INFO(type, expected, mask, query, ...) do { \
    type actual_; \
    size_t size_; \
    CHECK(query(__VA_ARGS__, sizeof actual_, &actual_, &size_)); \
    if (size_ != sizeof actual_ || (actual_ & (mask)) != (type)(expected)) \
      FAIL("%s: expected %s, got %#lx in %zu bytes\n", #__VA_ARGS__, #expected, (long)actual_, size_); \
    EXPECT_INFO_SIZE(sizeof actual_, query, __VA_ARGS__); \
  } while (0))"},
    {"EXPECT_INFO_BYTES", R"(
/* Checks that the result of query(...) equals the `size` bytes at `expected`. */
#define EXPECT_INFO_BYTES(expected, size, query, ...) do { \
    unsigned char actual_[size + 256]; \
    size_t size_; \
    EXPECT_INFO_SIZE(size, query, __VA_ARGS__); \
    CHECK(query(__VA_ARGS__, sizeof actual_, actual_, &size_)); \
    if (size_ == size && !memcmp(actual_, expected, size)) break; \
    for (size_t i = 0; i < size_ && i < sizeof actual_; i++) printf("%02x ", actual_[i]); \
    FAIL("%s: expected %s, got the %zu bytes above\n", #__VA_ARGS__, #expected, size_); \
  } while (0))"},
    {"device", R"(
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;)"},
    {"get_device_info", R"(
static cl_ulong *get_device_info(cl_device_info parameter) {
  static cl_ulong result[8192];
  clGetDeviceInfo(device, parameter, sizeof result, memset(result, 0, sizeof result), NULL);
  return result;
})"},
    {"select_device", R"(
static void select_device(cl_uint device_index) {
  cl_platform_id platforms[16];
  cl_device_id device_ids[64];
  cl_uint platform_count, device_count = 0, added_count;
  CHECK(clGetPlatformIDs(16, platforms, &platform_count));
  for (cl_uint i = 0; i < platform_count && i < 16 && device_count < 64; i++)
    if (!clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 64 - device_count, device_ids + device_count, &added_count)) device_count += added_count;
  if (device_index >= device_count || device_index >= 64) FAIL("device_index=%u is out of range [0, %u)\n", device_index, device_count);
  device = device_ids[device_index];
  printf("Device %u: %s, ", device_index, (char *)get_device_info(CL_DEVICE_NAME));
  printf("driver %s\n", (char *)get_device_info(CL_DRIVER_VERSION));
})"},
    {"enumerate_devices", R"(
static cl_device_id devices[64];

/* Fills `devices` with `device`, then the other devices of its platform and type. Returns the count. */
static cl_uint enumerate_devices(void) {
  cl_platform_id platform = (cl_platform_id)(size_t)*get_device_info(CL_DEVICE_PLATFORM);
  cl_uint device_count;
  CHECK(clGetDeviceIDs(platform, *get_device_info(CL_DEVICE_TYPE) & ~CL_DEVICE_TYPE_DEFAULT, 64, devices, &device_count));
  for (cl_uint i = 0; i < device_count && i < 64; i++)
    if (devices[i] == device) devices[i] = devices[0], devices[0] = device;
  return device_count;
})"},
    {"has_min_version", R"(
static int has_min_version(const char *version) { return strcmp((char *)get_device_info(CL_DEVICE_VERSION), version) >= 0; })"},
    {"contains_string", R"(
static int contains_string(cl_device_info parameter, const char *text) { return !!strstr((char *)get_device_info(parameter), text); })"},
    {"has_feature", R"(
static int has_feature(const char *name) {
  for (cl_name_version *entry = (cl_name_version *)get_device_info(CL_DEVICE_OPENCL_C_FEATURES); *entry->name; entry++)
    if (!strcmp(entry->name, name)) return 1;
  return 0;
})"},
    {"has_opencl_c_2", R"(
static int has_opencl_c_2(void) {
  for (cl_name_version *entry = (cl_name_version *)get_device_info(CL_DEVICE_OPENCL_C_ALL_VERSIONS); *entry->name; entry++)
    if (CL_VERSION_MAJOR(entry->version) == 2) return 1;
  return !strncmp((char *)get_device_info(CL_DEVICE_OPENCL_C_VERSION), "OpenCL C 2.", 11);
})"},
    {"has_format", R"(
static int has_format(cl_mem_flags flags, cl_mem_object_type type, cl_uint order, cl_uint channel_type) {
  cl_image_format formats[512] = {{0}};
  clGetSupportedImageFormats(context, flags, type, 512, formats, NULL);
  for (int i = 0; i < 512; i++)
    if (formats[i].image_channel_order == order && formats[i].image_channel_data_type == channel_type) return 1;
  return 0;
})"},
    {"get_work_group_limit", R"(
static size_t get_work_group_limit(cl_kernel kernel, cl_device_id device) {
  size_t limit;
  CHECK(clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit, NULL));
  return limit;
})"},
    {"check_build", R"(
static void check_build(cl_program program, cl_int status) {
  char log[65536] = "";
  if (status == CL_SUCCESS) return;
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
  FAIL("build: expected CL_SUCCESS, got %d; build log:\n%s\n", status, log);
})"},
    {"recreate_from_binaries", R"(
/* Returns a new program created from the binaries of `program`, and releases `program`. */
static cl_program recreate_from_binaries(cl_context context, cl_program program) {
  cl_device_id device_ids[64];
  size_t sizes[64], device_count;
  const unsigned char *binaries[64];
  cl_int err;
  CHECK(clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof device_ids, device_ids, &device_count));
  device_count /= sizeof *device_ids;
  CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, device_count * sizeof *sizes, sizes, NULL));
  for (size_t i = 0; i < device_count; i++) {
    REQUIRE(sizes[i] > 0);
    binaries[i] = malloc(sizes[i]);
  }
  CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, device_count * sizeof *binaries, binaries, NULL));
  cl_program new_program = clCreateProgramWithBinary(context, device_count, device_ids, sizes, binaries, NULL, &err);
  CHECK(err);
  while (device_count > 0) free((void *)binaries[--device_count]);
  CHECK(clReleaseProgram(program));
  return new_program;
})"},
    {"link_and_release", R"(
/* Returns the result of linking `input_program`, and releases `input_program`. */
static cl_program link_and_release(cl_context context, cl_program input_program, const char *options) {
  cl_int err;
  cl_program program = clLinkProgram(context, 0, NULL, options, 1, &input_program, NULL, NULL, &err);
  check_build(program ? program : input_program, err);
  CHECK(clReleaseProgram(input_program));
  return program;
})"},
    {"compile_as_header", R"(
static cl_program compile_as_header(cl_context context, cl_program header, const char *options) {
  const char *header_name = "header.h", *source = "#include \"header.h\"\n";
  cl_int err;
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &err);
  CHECK(err);
  check_build(program, clCompileProgram(program, 0, NULL, options, 1, &header, &header_name, NULL, NULL));
  CHECK(clReleaseProgram(header));
  return program;
})"},
    {"create_program_from_parts", R"(
static cl_program create_program_from_parts(cl_context context, const char *source, cl_int *err) {
  size_t lengths[] = {strlen(source) / 2, 0};
  const char *parts[] = {source, source + lengths[0]};
  return clCreateProgramWithSource(context, 2, parts, lengths, err);
})"},
    {"build_with_callback", R"(
static void CL_CALLBACK handle_build_completion(cl_program program, void *is_complete) { *(volatile int *)is_complete = 1; }

static cl_int build_with_callback(cl_program program, const char *options) {
  volatile int is_complete = 0;
  cl_build_status build_status;
  cl_int status = clBuildProgram(program, 0, NULL, options, handle_build_completion, (void *)&is_complete);
  if (status != CL_SUCCESS) return status;
  while (!is_complete) usleep(100);
  CHECK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof build_status, &build_status, NULL));
  return build_status == CL_BUILD_SUCCESS ? CL_SUCCESS : CL_BUILD_PROGRAM_FAILURE;
})"},
    {"create_kernel_by_enumeration", R"(
static cl_kernel create_kernel_by_enumeration(cl_program program, const char *name, cl_int *err) {
  cl_uint kernel_count;
  CHECK(clCreateKernelsInProgram(program, 0, NULL, &kernel_count));
  cl_kernel kernels[kernel_count + 1], matching_kernel = NULL;
  if ((*err = clCreateKernelsInProgram(program, kernel_count, kernels, NULL))) return NULL;
  for (cl_uint i = 0; i < kernel_count; i++) {
    char function_name[256] = "";
    clGetKernelInfo(kernels[i], CL_KERNEL_FUNCTION_NAME, sizeof function_name, function_name, NULL);
    if (strcmp(function_name, name)) clReleaseKernel(kernels[i]);
    else matching_kernel = kernels[i];
  }
  if (!matching_kernel) FAIL("clCreateKernelsInProgram: none of %u kernels is named %s\n", kernel_count, name);
  return matching_kernel;
})"},
    {"draw_bits", R"(
/* Returns output `index` of the SplitMix64 generator. */
static cl_ulong draw_bits(cl_ulong seed, cl_ulong index) {
  cl_ulong z = seed + (index + 1) * 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
})"},
    {"draw_boundary_biased", R"(
static cl_ulong draw_boundary_biased(cl_ulong seed, cl_ulong i, size_t boundary_count, const cl_ulong *boundaries) {
  cl_ulong choice = draw_bits(seed, 2 * i);
  return choice % 2 == 0 ? boundaries[choice / 2 % boundary_count] : draw_bits(seed, 2 * i + 1);
})"},
    {"draw_integer_in_range", R"(
static cl_ulong draw_integer_in_range(cl_ulong seed, cl_ulong i, cl_ulong low, cl_ulong high) {
  cl_ulong choice = draw_bits(seed, 2 * i) % 8, bits = draw_bits(seed, 2 * i + 1), span = high - low + 1;
  return choice == 0 ? low : choice == 1 ? high : low + (span ? bits % span : bits);
})"},
    {"draw_real_in_range", R"(
static double draw_real_in_range(cl_ulong seed, cl_ulong i, double low, double high) {
  cl_ulong choice = draw_bits(seed, 2 * i) % 8;
  double fraction = (draw_bits(seed, 2 * i + 1) >> 40) / 16777216.0;
  volatile double a = low * (1 - fraction), b = high * fraction; /* prevents FMA contraction */
  return choice == 0 ? low : choice == 1 ? high : a + b;
})"},
    {"compute_checksum", R"(
/* FNV-1a */
static cl_ulong compute_checksum(const unsigned char *bytes, size_t size) {
  cl_ulong hash = 0xcbf29ce484222325;
  for (size_t i = 0; i < size; i++) hash = (hash ^ bytes[i]) * 0x100000001b3;
  return hash;
})"},
    {"EXPECT_CHECKSUM", R"(
#define EXPECT_CHECKSUM(memory, size, expected) if (compute_checksum(memory, size) != expected) \
  FAIL("%s: expected checksum %s, got %#lx\n", #memory, #expected, compute_checksum(memory, size)))"},
    {"expect_event_blocked", R"(
static void expect_event_blocked(cl_event event) {
  cl_int status;
  CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
  if (status <= CL_RUNNING) FAIL("event status: expected CL_QUEUED or CL_SUBMITTED, got %d\n", status);
})"},
    {"expect_ordered_timestamps", R"(
static void expect_ordered_timestamps(cl_event event) {
  cl_ulong times[4]; /* queued, submitted, started, ended */
  for (int i = 0; i < 4; i++)
    CHECK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_QUEUED + i, sizeof *times, times + i, NULL));
  if (times[0] > times[1] || times[1] > times[2] || times[2] > times[3])
    FAIL("expected non-decreasing timestamps, got %lu, %lu, %lu, %lu\n", times[0], times[1], times[2], times[3]);
})"},
    {"free_host_memory", R"(
static void CL_CALLBACK free_host_memory(cl_mem object, void *memory) { free(memory); })"},
    {"pending_callback_count", R"(
static volatile int pending_callback_count;

static void wait_for_callbacks(void) {
  usleep(1000);
  if (!pending_callback_count) return;
  unsigned remaining_seconds = alarm(0); /* a callback may be as late as the hang timeout permits */
  for (unsigned sleep_count = 0; pending_callback_count > 0 && sleep_count < 100 * remaining_seconds; sleep_count++) usleep(10000);
  if (pending_callback_count) FAIL("expected pending_callback_count 0, got %d\n", pending_callback_count);
  alarm(remaining_seconds);
})"},
    {"handle_destruction", R"(
struct destructor_record {
  struct destructor_record *previous; /* registered earlier, so it must be called later */
  volatile int is_called;
};

static struct destructor_record *create_destructor_record(struct destructor_record *previous) {
  struct destructor_record *record = calloc(1, sizeof *record);
  record->previous = previous;
  return record;
}

static void CL_CALLBACK handle_destruction(cl_mem object, void *user_data) {
  struct destructor_record *record = user_data;
  if (record->previous && record->previous->is_called) FAIL("destructor callbacks: expected reverse registration order, got an earlier one first\n");
  record->is_called = 1;
  __sync_fetch_and_sub(&pending_callback_count, 1);
})"},
    {"run_threads", R"(
static pthread_barrier_t start_barrier;

static void run_threads(int thread_count, void *(*functions[])(void *)) {
  pthread_t threads[thread_count];
  pthread_barrier_init(&start_barrier, NULL, thread_count);
  for (int i = 0; i < thread_count; i++) pthread_create(threads + i, NULL, functions[i], NULL);
  for (int i = 0; i < thread_count; i++) pthread_join(threads[i], NULL);
  pthread_barrier_destroy(&start_barrier);
})"},
    {"expect_no_leak", R"(
static long count_entries(const char *path) {
  long entry_count = 0;
  DIR *directory = opendir(path);
  while (readdir(directory)) entry_count++;
  closedir(directory);
  return entry_count;
}

/* Fails if metric i grows by at least min_growth[i] in every interval after the warm-up. */
static void expect_no_leak(void (*run_scenario)(void), int rounds_per_interval, const long min_growth[4]) {
  const char *metric_names[] = {"heap bytes", "resident bytes", "file descriptors", "threads"};
  long previous[4] = {0}, page_count = 0;
  time_t start_time = time(NULL);
  for (int interval = 1, growing_mask = 15; growing_mask; interval++) {
    for (int i = 0; i < rounds_per_interval; i++) run_scenario();
    malloc_trim(0);
    struct mallinfo2 heap = mallinfo2();
    FILE *statm = fopen("/proc/self/statm", "r");
    REQUIRE(statm && fscanf(statm, "%*d %ld", &page_count) == 1);
    fclose(statm);
    long current[] = {heap.uordblks + heap.hblkhd, page_count * getpagesize(),
                      count_entries("/proc/self/fd"), count_entries("/proc/self/task")};
    int is_conclusive = interval == 32 || (interval >= 8 && time(NULL) - start_time > 4);
    for (int i = 3; i >= 0; i--) {
      if (interval > 2 && current[i] - previous[i] < min_growth[i]) growing_mask &= ~(1 << i);
      if (is_conclusive && growing_mask >> i & 1)
        FAIL("expected no growth, got %ld more %s in %d rounds\n", current[i] - previous[i], metric_names[i], rounds_per_interval);
      previous[i] = current[i];
    }
  }
})"},
};

bool ContainsAnyIdentifier(const CodeBuffer& code, std::initializer_list<const char*> names) {
  return std::ranges::any_of(names,
                             [&code](const char* name) { return code.ContainsIdentifier(name); });
}

}  // namespace

std::string GeneratePreamble(const CodeBuffer& code) {
  CodeBuffer code_with_helpers = code;
  std::string helper_text;
  for (size_t i = std::size(kHelpers); i-- > 0;) {
    if (!code_with_helpers.ContainsIdentifier(kHelpers[i].name)) continue;
    code_with_helpers.AppendLine(kHelpers[i].text);
    helper_text = absl::StrCat(kHelpers[i].text, "\n", helper_text);
  }
  CodeBuffer headers;
  const auto add_include = [&](const char* header, std::initializer_list<const char*> names) {
    if (names.size() == 0 || ContainsAnyIdentifier(code_with_helpers, names))
      headers.AppendLine("#include <", header, ">");
  };
  add_include("CL/cl.h", {});
  add_include("CL/cl_half.h", {"cl_half_to_float", "cl_half_from_double"});
  add_include("dirent.h", {"DIR"});
  add_include("malloc.h", {});
  add_include("math.h", {"INFINITY", "isnan"});
  add_include("pthread.h", {"pthread_t"});
  add_include("stdio.h", {});
  add_include("stdlib.h", {});
  add_include("string.h", {});
  add_include("time.h", {"time"});
  add_include("unistd.h", {});
  return headers.GetText() + helper_text;
}

}  // namespace clobber::repro
