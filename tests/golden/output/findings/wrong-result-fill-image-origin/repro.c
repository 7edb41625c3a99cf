/* wrong-result: fill_image (origin)
 *
 * Expected: 205 (0xcd) in `image`, texel (0, 0, 0), byte 0. It was 0.
 * Rule: A memory object holds the data that it was created with, until a command writes there.
 *   [Creating Buffer Objects; Creating Image Objects]
 *
 * cc repro.c -lOpenCL -lm -lpthread && ./a.out [the device's number]
 * Exits 0 if the driver is right, 77 if the device lacks a feature, and else not 0. */
#define _DEFAULT_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FAIL(...) (printf("FAIL: " __VA_ARGS__), _exit(1))
#define CHECK(call) do { cl_int s_ = (call); if (s_) FAIL("line %d: error %d\n", __LINE__, s_); } while (0)
#define REQUIRE(condition) if (!(condition)) puts("SKIP: needs " #condition), exit(77)

/* The `count` elements at `memory` must be the listed values, which repeat. */
#define EXPECT(type, format, memory, count, ...) \
  for (size_t i = 0; i < count; i++) { \
    static const type list_[] = {__VA_ARGS__}; \
    type x, wanted_ = list_[i % (sizeof list_ / sizeof x)]; \
    if (memcmp(memcpy(&x, memory + i * sizeof x, sizeof x), &wanted_, sizeof x)) \
      FAIL("%s, element %zu: expected " format ", got " format "\n", #memory, i, wanted_, x); \
  }

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static cl_ulong *info(cl_device_info name) {
  static cl_ulong answer[8192];
  clGetDeviceInfo(device, name, sizeof answer, memset(answer, 0, sizeof answer), NULL);
  return answer;
}

static void pick_device(cl_uint index) {
  cl_platform_id platforms[16];
  cl_device_id all[64];
  cl_uint platform_count, count = 0, more;
  CHECK(clGetPlatformIDs(16, platforms, &platform_count));
  for (cl_uint i = 0; i < platform_count && i < 16 && count < 64; i++)
    if (!clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 64 - count, all + count, &more)) count += more;
  if (index >= count || index >= 64) FAIL("there are only %u devices\n", count);
  device = all[index];
  printf("Device %u: %s, ", index, (char *)info(CL_DEVICE_NAME));
  printf("driver %s\n", (char *)info(CL_DRIVER_VERSION));
}

static int has_format(cl_mem_flags use, cl_mem_object_type type, cl_uint order, cl_uint channel) {
  cl_image_format all[512] = {{0}};
  clGetSupportedImageFormats(context, use, type, 512, all, NULL);
  for (int i = 0; i < 512; i++)
    if (all[i].image_channel_order == order && all[i].image_channel_data_type == channel) return 1;
  return 0;
}

int main(int argc, char **argv) {
  cl_int err;
  setbuf(stdout, NULL);
  alarm(18); /* ends a hang */
  mallopt(M_PERTURB, 0x5a); /* overwrites freed memory */
  pick_device(argc > 1 ? atoi(argv[1]) : 0);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, &err);
  CHECK(err);
  REQUIRE(has_format(CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, CL_RGBA, CL_UNSIGNED_INT8));
  queue = clCreateCommandQueue(context, device, 0, &err);
  CHECK(err);
  static cl_uchar image_data[8];
  for (size_t i = 0; i < 8; i++) image_data[i] = 0xcd;
  cl_mem image = clCreateImage(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
      &(cl_image_format){CL_RGBA, CL_UNSIGNED_INT8},
      &(cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 1, .image_height = 2},
      image_data, &err);
  CHECK(err);
  memset(image_data, 0xee, 8); /* the call has copied it */
  static const cl_int image_data2[] = {0, 0, 0, 0};
  CHECK(clEnqueueFillImage(queue, image, image_data2, (size_t[]){0, 1, 0}, (size_t[]){1, 1, 1}, 0,
      NULL, NULL));
  static unsigned char image_read[8] __attribute__((aligned));
  memset(image_read, 0xa5, 8);
  CHECK(clEnqueueReadImage(queue, image, CL_FALSE, (size_t[]){0, 0, 0}, (size_t[]){1, 2, 1}, 0, 0,
      image_read, 0, NULL, NULL));
  CHECK(clFinish(queue));
  EXPECT(cl_uchar, "%u", image_read, 8, 0xcd, 0xcd, 0xcd, 0xcd, 0, 0, 0, 0);
  puts("PASS");
}
