/* crash: copy (one object, target_offset)
 *
 * Expected: no crash. Seen: SIGSEGV.
 * Rule: A valid call succeeds, or returns one of the error codes that its section lists.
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

int main(int argc, char **argv) {
  cl_int err;
  setbuf(stdout, NULL);
  alarm(18); /* ends a hang */
  mallopt(M_PERTURB, 0x5a); /* overwrites freed memory */
  pick_device(argc > 1 ? atoi(argv[1]) : 0);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, &err);
  CHECK(err);
  queue = clCreateCommandQueue(context, device, 0, &err);
  CHECK(err);
  cl_uchar buffer_data[] = {0xcd, 0xcd};
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, 2, buffer_data,
      &err);
  CHECK(err);
  memset(buffer_data, 0xee, 2); /* the call has copied it */
  /* The failure shows here. */
  CHECK(clEnqueueCopyBuffer(queue, buffer, buffer, 0, 1, 1, 0, NULL, NULL));
  CHECK(clFinish(queue));
  CHECK(clReleaseMemObject(buffer));
  puts("PASS");
}
