// Faults in one parameter of one call, under one condition. They are derived from the
// specification's parameter lists rather than from the generators, so they measure gaps in
// generator coverage.
#include <unistd.h>

#include <algorithm>

#include "tools/fault_layer/fault.h"

namespace clobber::faults {
namespace {

template <class T>
T QueryMemoryInfo(cl_mem memory, cl_mem_info parameter) {
  return QueryInfo<T>(driver_dispatch.clGetMemObjectInfo, memory, parameter);
}
bool HasMemoryType(cl_mem memory, cl_mem_object_type type) {
  return QueryMemoryInfo<cl_mem_object_type>(memory, CL_MEM_TYPE) == type;
}
bool HasParent(cl_mem memory) {
  return QueryMemoryInfo<cl_mem>(memory, CL_MEM_ASSOCIATED_MEMOBJECT) != nullptr;
}
bool IsOutOfOrder(cl_command_queue queue) {
  return QueryInfo<cl_bitfield>(driver_dispatch.clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES) &
         CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
}

constexpr char kWrongResult[] = "wrong-result";

constexpr Fault kParameterFaults[] = {
    {"read-offset", kWrongResult, "clEnqueueReadBuffer starts a byte early at an offset of 4n + 3",
     [] {
       AddPreCallHook<&DispatchTable::clEnqueueReadBuffer>([](auto& arguments) {
         auto& [queue, buffer, is_blocking, offset, size, host_pointer, wait_count, wait_list,
                event] = arguments;
         if (offset % 4 == 3) --offset;
       });
     }},
    {"write-size", kWrongResult,
     "a blocking clEnqueueWriteBuffer of an odd size over 64 drops a byte",
     [] {
       AddPreCallHook<&DispatchTable::clEnqueueWriteBuffer>([](auto& arguments) {
         auto& [queue, buffer, is_blocking, offset, size, host_pointer, wait_count, wait_list,
                event] = arguments;
         if (is_blocking && size > 64 && size % 2 == 1) --size;
       });
     }},
    {"fill-pattern", kWrongResult,
     "clEnqueueFillBuffer at an offset uses half of a 32-byte pattern",
     [] {
       AddPreCallHook<&DispatchTable::clEnqueueFillBuffer>([](auto& arguments) {
         auto& [queue, buffer, pattern, pattern_size, offset, size, wait_count, wait_list, event] =
             arguments;
         if (pattern_size == 32 && offset != 0) pattern_size = 16;
       });
     }},
    {"copy-offset", kWrongResult, "clEnqueueCopyBuffer into a sub-buffer ignores dst_offset",
     [] {
       AddPreCallHook<&DispatchTable::clEnqueueCopyBuffer>([](auto& arguments) {
         auto& [queue, source, target, source_offset, target_offset, size, wait_count, wait_list,
                event] = arguments;
         if (source != target && HasParent(target)) target_offset = 0;
       });
     }},
    {"read-rect-pitch", kWrongResult,
     "clEnqueueReadBufferRect ignores host_slice_pitch if host_row_pitch is 0",
     [] {
       AddPreCallHook<&DispatchTable::clEnqueueReadBufferRect>([](auto& arguments) {
         auto& [queue, buffer, is_blocking, origin, host_origin, region, row_pitch, slice_pitch,
                host_row_pitch, host_slice_pitch, host_pointer, wait_count, wait_list, event] =
             arguments;
         if (host_row_pitch == 0) host_slice_pitch = 0;
       });
     }},
    {"write-rect-origin", kWrongResult,
     "clEnqueueWriteBufferRect of several rows ignores host_origin[2]",
     [] {
       AddPreCallHook<&DispatchTable::clEnqueueWriteBufferRect>([](auto& arguments) {
         auto& [queue, buffer, is_blocking, origin, host_origin, region, row_pitch, slice_pitch,
                host_row_pitch, host_slice_pitch, host_pointer, wait_count, wait_list, event] =
             arguments;
         if (region[1] > 1) ReplaceComponent(host_origin, 2, 0);
       });
     }},
    {"copy-rect-origin", kWrongResult,
     "clEnqueueCopyBufferRect of several slices ignores dst_origin[1]",
     [] {
       AddPreCallHook<&DispatchTable::clEnqueueCopyBufferRect>([](auto& arguments) {
         auto& [queue, source, target, source_origin, target_origin, region, source_row_pitch,
                source_slice_pitch, target_row_pitch, target_slice_pitch, wait_count, wait_list,
                event] = arguments;
         if (source != target && region[2] > 1) ReplaceComponent(target_origin, 1, 0);
       });
     }},
    {"read-image-pitch", kWrongResult, "clEnqueueReadImage of a 2D array ignores row_pitch",
     [] {
       AddPreCallHook<&DispatchTable::clEnqueueReadImage>([](auto& arguments) {
         auto& [queue, image, is_blocking, origin, region, row_pitch, slice_pitch, host_pointer,
                wait_count, wait_list, event] = arguments;
         if (HasMemoryType(image, CL_MEM_OBJECT_IMAGE2D_ARRAY)) row_pitch = 0;
       });
     }},
    {"write-image-layer", kWrongResult, "clEnqueueWriteImage of a 1D array ignores the layer",
     [] {
       AddPreCallHook<&DispatchTable::clEnqueueWriteImage>([](auto& arguments) {
         auto& [queue, image, is_blocking, origin, region, row_pitch, slice_pitch, host_pointer,
                wait_count, wait_list, event] = arguments;
         if (HasMemoryType(image, CL_MEM_OBJECT_IMAGE1D_ARRAY)) ReplaceComponent(origin, 1, 0);
       });
     }},
    {"copy-image-depth", kWrongResult,
     "clEnqueueCopyImage from a 3D image drops the last of several slices",
     [] {
       AddPreCallHook<&DispatchTable::clEnqueueCopyImage>([](auto& arguments) {
         auto& [queue, source, target, source_origin, target_origin, region, wait_count, wait_list,
                event] = arguments;
         if (HasMemoryType(source, CL_MEM_OBJECT_IMAGE3D) && region[2] > 1)
           ReplaceComponent(region, 2, region[2] - 1);
       });
     }},
    {"image-to-buffer-offset", kWrongResult,
     "clEnqueueCopyImageToBuffer of 2-byte texels ignores dst_offset",
     [] {
       AddPreCallHook<&DispatchTable::clEnqueueCopyImageToBuffer>([](auto& arguments) {
         auto& [queue, image, buffer, origin, region, offset, wait_count, wait_list, event] =
             arguments;
         if (QueryInfo<size_t>(driver_dispatch.clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE) == 2)
           offset = 0;
       });
     }},
    {"buffer-to-image-origin", kWrongResult,
     "clEnqueueCopyBufferToImage past the first slice ignores dst_origin[0]",
     [] {
       AddPreCallHook<&DispatchTable::clEnqueueCopyBufferToImage>([](auto& arguments) {
         auto& [queue, buffer, image, offset, origin, region, wait_count, wait_list, event] =
             arguments;
         if (origin[2] > 0) ReplaceComponent(origin, 0, 0);
       });
     }},
    {"fill-image-color", kWrongResult,
     "clEnqueueFillImage of CL_SIGNED_INT16 treats a negative green component as 0",
     [] {
       InterceptCall<&DispatchTable::clEnqueueFillImage>([](auto& arguments, auto call_next) {
         auto& [queue, image, color, origin, region, wait_count, wait_list, event] = arguments;
         const auto format =
             QueryInfo<cl_image_format>(driver_dispatch.clGetImageInfo, image, CL_IMAGE_FORMAT);
         if (!color || format.image_channel_data_type != CL_SIGNED_INT16) return call_next();
         cl_int modified_color[4];
         std::copy_n(static_cast<const char*>(color), sizeof modified_color,
                     reinterpret_cast<char*>(modified_color));
         modified_color[1] = std::max(modified_color[1], 0);
         color = modified_color;
         return call_next();
       });
     }},
    {"map-offset", kWrongResult, "clEnqueueMapBuffer with CL_MEM_ALLOC_HOST_PTR ignores the offset",
     [] {
       AddPreCallHook<&DispatchTable::clEnqueueMapBuffer>([](auto& arguments) {
         auto& [queue, buffer, is_blocking, flags, offset, size, wait_count, wait_list, event,
                error_code] = arguments;
         if (QueryMemoryInfo<cl_mem_flags>(buffer, CL_MEM_FLAGS) & CL_MEM_ALLOC_HOST_PTR)
           offset = 0;
       });
     }},
    {"map-image-origin", kWrongResult, "a clEnqueueMapImage that does not block ignores origin[0]",
     [] {
       AddPreCallHook<&DispatchTable::clEnqueueMapImage>([](auto& arguments) {
         auto& [queue, image, is_blocking, flags, origin, region, row_pitch, slice_pitch,
                wait_count, wait_list, event, error_code] = arguments;
         if (!is_blocking) ReplaceComponent(origin, 0, 0);
       });
     }},
    {"sub-buffer-origin", kWrongResult,
     "clCreateSubBuffer with CL_MEM_READ_ONLY ignores the origin",
     [] {
       InterceptCall<&DispatchTable::clCreateSubBuffer>([](auto& arguments, auto call_next) {
         auto& [parent, flags, type, region, error_code] = arguments;
         const cl_buffer_region zero_origin_region = {
             0, static_cast<const cl_buffer_region*>(region)->size};
         if (flags & CL_MEM_READ_ONLY) region = &zero_origin_region;
         return call_next();
       });
     }},
    {"image-slice-pitch", kWrongResult, "clCreateImage of a 3D image ignores image_slice_pitch",
     [] {
       InterceptCall<&DispatchTable::clCreateImage>([](auto& arguments, auto call_next) {
         auto& [context, flags, format, descriptor, host_pointer, error_code] = arguments;
         cl_image_desc modified_descriptor = *descriptor;
         if (modified_descriptor.image_type == CL_MEM_OBJECT_IMAGE3D)
           modified_descriptor.image_slice_pitch = 0;
         descriptor = &modified_descriptor;
         return call_next();
       });
     }},
    {"sampler-mode", kWrongResult,
     "clCreateSampler for the nearest texel repeats instead of mirroring",
     [] {
       AddPreCallHook<&DispatchTable::clCreateSampler>([](auto& arguments) {
         auto& [context, is_normalized, addressing, filter, error_code] = arguments;
         if (addressing == CL_ADDRESS_MIRRORED_REPEAT && filter == CL_FILTER_NEAREST)
           addressing = CL_ADDRESS_REPEAT;
       });
     }},
    {"launch-offset", kWrongResult, "clEnqueueNDRangeKernel ignores global_work_offset[2]",
     [] {
       AddPreCallHook<&DispatchTable::clEnqueueNDRangeKernel>([](auto& arguments) {
         auto& [queue, kernel, dimension_count, offset, global_size, local_size, wait_count,
                wait_list, event] = arguments;
         if (dimension_count == 3 && offset) ReplaceComponent(offset, 2, 0);
       });
     }},
    {"launch-rows", kWrongResult,
     "clEnqueueNDRangeKernel in two dimensions, with no local size, drops an odd last row",
     [] {
       AddPreCallHook<&DispatchTable::clEnqueueNDRangeKernel>([](auto& arguments) {
         auto& [queue, kernel, dimension_count, offset, global_size, local_size, wait_count,
                wait_list, event] = arguments;
         if (dimension_count == 2 && !local_size && global_size[1] > 1)
           ReplaceComponent(global_size, 1, global_size[1] / 2 * 2, 2);
       });
     }},
    {"late-argument", kWrongResult, "clSetKernelArg treats a 2-byte value as 0 if arg_index >= 8",
     [] {
       AddPreCallHook<&DispatchTable::clSetKernelArg>([](auto& arguments) {
         static constexpr cl_short kZero = 0;
         auto& [kernel, index, size, value] = arguments;
         if (index >= 8 && size == sizeof kZero && value) value = &kZero;
       });
     }},
    {"unmap-wait", "wrong-order",
     "clEnqueueUnmapMemObject on an out-of-order queue ignores its wait list",
     [] {
       AddPreCallHook<&DispatchTable::clEnqueueUnmapMemObject>([](auto& arguments) {
         auto& [queue, memory, mapped_pointer, wait_count, wait_list, event] = arguments;
         if (IsOutOfOrder(queue)) std::tie(wait_count, wait_list) = std::tuple(0, nullptr);
       });
     }},
    {"early-read", kWrongResult, "clEnqueueReadBufferRect of several rows does not block",
     [] {
       AddPreCallHook<&DispatchTable::clEnqueueReadBufferRect>([](auto& arguments) {
         auto& [queue, buffer, is_blocking, origin, host_origin, region, row_pitch, slice_pitch,
                host_row_pitch, host_slice_pitch, host_pointer, wait_count, wait_list, event] =
             arguments;
         if (region[1] > 1) is_blocking = CL_FALSE;
       });
     }},
    {"long-wait-list", "wrong-order", "clEnqueueBarrierWithWaitList waits for at most four events",
     [] {
       AddPreCallHook<&DispatchTable::clEnqueueBarrierWithWaitList>([](auto& arguments) {
         auto& [queue, wait_count, wait_list, event] = arguments;
         if (wait_count > 4 && wait_list && wait_list[wait_count - 1]) wait_count = 4;
       });
     }},
    {"migrate-crash", "crash", "clEnqueueMigrateMemObjects of a sub-buffer to the host crashes",
     [] {
       AddPreCallHook<&DispatchTable::clEnqueueMigrateMemObjects>([](auto& arguments) {
         auto& [queue, object_count, memory_objects, flags, wait_count, wait_list, event] =
             arguments;
         if (object_count > 0 && flags == CL_MIGRATE_MEM_OBJECT_HOST &&
             HasParent(memory_objects[0]))
           TriggerSegfault();
       });
     }},
    {"marker-hang", "hang",
     "clEnqueueMarkerWithWaitList of three or more events and no event never returns",
     [] {
       AddPreCallHook<&DispatchTable::clEnqueueMarkerWithWaitList>([](auto& arguments) {
         auto& [queue, wait_count, wait_list, event] = arguments;
         if (wait_count >= 3 && !event) BlockForever();
       });
     }},
};

}  // namespace

std::span<const Fault> GetParameterFaults() { return kParameterFaults; }

}  // namespace clobber::faults
