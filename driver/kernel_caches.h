// The environment variables that control drivers' on-disk kernel caches.
#ifndef CLOBBER_DRIVER_KERNEL_CACHES_H_
#define CLOBBER_DRIVER_KERNEL_CACHES_H_

namespace clobber {

struct KernelCacheVariables {
  const char* directory_variable;
  // Setting `disable_variable` to `disable_value` turns the cache off.
  const char* disable_variable;
  const char* disable_value;
};

inline constexpr KernelCacheVariables kKernelCacheVariables[] = {
    {"POCL_CACHE_DIR", "POCL_KERNEL_CACHE", "0"},
    {"MESA_SHADER_CACHE_DIR", "MESA_SHADER_CACHE_DISABLE", "true"},
    {"CUDA_CACHE_PATH", "CUDA_CACHE_DISABLE", "1"},
};

}  // namespace clobber

#endif  // CLOBBER_DRIVER_KERNEL_CACHES_H_
