// Checks the device queries whose results have a fixed size.
#include "driver/calls/info_query_checker.h"

namespace clobber::calls {

void CheckDeviceQueries(CallBackend& backend, const Object& device, int version) {
  const InfoQueryChecker checker{backend, CL_FUNCTION(clGetDeviceInfo), device, "Querying Devices"};
  checker.ExpectUint(CL_CONSTANT(CL_DEVICE_AVAILABLE), CL_CONSTANT(CL_TRUE));
  checker.ExpectUint(CL_CONSTANT(CL_DEVICE_REFERENCE_COUNT), uint64_t{1});
  checker.ExpectPointer(CL_CONSTANT(CL_DEVICE_PARENT_DEVICE), nullptr);
  checker.ExpectValue(CL_CONSTANT(CL_DEVICE_EXECUTION_CAPABILITIES), sizeof(cl_bitfield),
                      CL_CONSTANT(CL_EXEC_KERNEL), CL_EXEC_KERNEL);
  checker.ExpectValue(CL_CONSTANT(CL_DEVICE_QUEUE_PROPERTIES), sizeof(cl_bitfield),
                      CL_CONSTANT(CL_QUEUE_PROFILING_ENABLE), CL_QUEUE_PROFILING_ENABLE);
  checker.ExpectResultSize(sizeof(cl_uint), {CL_CONSTANT(CL_DEVICE_VENDOR_ID),
                                             CL_CONSTANT(CL_DEVICE_MAX_COMPUTE_UNITS),
                                             CL_CONSTANT(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS),
                                             CL_CONSTANT(CL_DEVICE_MAX_CLOCK_FREQUENCY),
                                             CL_CONSTANT(CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE),
                                             CL_CONSTANT(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE),
                                             CL_CONSTANT(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE),
                                             CL_CONSTANT(CL_DEVICE_LOCAL_MEM_TYPE),
                                             CL_CONSTANT(CL_DEVICE_ERROR_CORRECTION_SUPPORT),
                                             CL_CONSTANT(CL_DEVICE_HOST_UNIFIED_MEMORY),
                                             CL_CONSTANT(CL_DEVICE_ENDIAN_LITTLE),
                                             CL_CONSTANT(CL_DEVICE_COMPILER_AVAILABLE),
                                             CL_CONSTANT(CL_DEVICE_PREFERRED_INTEROP_USER_SYNC),
                                             CL_CONSTANT(CL_DEVICE_PARTITION_MAX_SUB_DEVICES),
                                             CL_CONSTANT(CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR),
                                             CL_CONSTANT(CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT),
                                             CL_CONSTANT(CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT),
                                             CL_CONSTANT(CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG),
                                             CL_CONSTANT(CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT),
                                             CL_CONSTANT(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE),
                                             CL_CONSTANT(CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF),
                                             CL_CONSTANT(CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR),
                                             CL_CONSTANT(CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT),
                                             CL_CONSTANT(CL_DEVICE_NATIVE_VECTOR_WIDTH_INT),
                                             CL_CONSTANT(CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG),
                                             CL_CONSTANT(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT),
                                             CL_CONSTANT(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE),
                                             CL_CONSTANT(CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF)});
  checker.ExpectResultSize(
      sizeof(size_t), {CL_CONSTANT(CL_DEVICE_PROFILING_TIMER_RESOLUTION),
                       CL_CONSTANT(CL_DEVICE_PRINTF_BUFFER_SIZE), CL_CONSTANT(CL_DEVICE_PLATFORM)});
  checker.ExpectResultSize(sizeof(cl_ulong), {CL_CONSTANT(CL_DEVICE_DOUBLE_FP_CONFIG),
                                              CL_CONSTANT(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE),
                                              CL_CONSTANT(CL_DEVICE_PARTITION_AFFINITY_DOMAIN)});
  if (version < 200) return;
  checker.ExpectResultSize(
      sizeof(cl_uint),
      {CL_CONSTANT(CL_DEVICE_MAX_PIPE_ARGS), CL_CONSTANT(CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS),
       CL_CONSTANT(CL_DEVICE_PIPE_MAX_PACKET_SIZE),
       CL_CONSTANT(CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE),
       CL_CONSTANT(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE), CL_CONSTANT(CL_DEVICE_MAX_ON_DEVICE_QUEUES),
       CL_CONSTANT(CL_DEVICE_MAX_ON_DEVICE_EVENTS),
       CL_CONSTANT(CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT),
       CL_CONSTANT(CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT),
       CL_CONSTANT(CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT)});
  checker.ExpectResultSize(sizeof(size_t),
                           {CL_CONSTANT(CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE)});
  checker.ExpectResultSize(sizeof(cl_ulong), {CL_CONSTANT(CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES)});
}

}  // namespace clobber::calls
