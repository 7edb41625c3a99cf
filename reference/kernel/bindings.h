// Binds the arguments and variables of a launch to storage.
#ifndef CLOBBER_REFERENCE_KERNEL_BINDINGS_H_
#define CLOBBER_REFERENCE_KERNEL_BINDINGS_H_

#include <cstddef>
#include <deque>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "reference/kernel/batch.h"
#include "reference/kernel/pointers.h"
#include "reference/kernel/storage.h"

namespace clobber::interpreter {

class MemoryBindings {
 public:
  MemoryBindings(Batch& batch, ObjectTable& objects) : batch_(batch), objects_(objects) {}

  // Starts an attempt at the launch of the batch.
  absl::Status BindKernel(const clc::Function& kernel);
  // Returns true if the constants of `kernel` need initialization. They are then writable until
  // CacheConstants() is called.
  bool BindConstants(const clc::Function& kernel);
  void CacheConstants(const clc::Function& kernel);
  // Prepares private and local memory for the work-items of the batch.
  void BeginBatch(const clc::Function& kernel);
  AllocatedObject& CreatePrivateObject(const clc::Variable& variable, size_t offset);

  // Snapshot and restore writable arguments for a repeated attempt at a launch.
  void SaveWritableMemory();
  void RestoreWritableMemory();
  void EndLaunch();

  Storage& GetArgumentStorage(size_t argument_index) { return *argument_storages_[argument_index]; }
  size_t GetLocalMemorySize() const { return local_memory_size_; }  // per work-group

 private:
  struct CachedConstants {
    std::weak_ptr<const clc::TranslationUnit> unit;  // set once `bytes` is initialized
    FloatRules float_rules;
    Bytes bytes;
  };

  // Returns the Storage for `bytes`. Arguments that alias share one Storage.
  Storage& GetOrCreateStorage(Bytes& bytes);
  void BindArgument(const clc::Variable& parameter, size_t argument_index);
  void BindLocalMemory(AllocatedObject& slot, const clc::Variable* variable, size_t size,
                       size_t alignment);
  absl::Status CheckArgumentAliasing(const clc::Function& kernel, size_t first_index,
                                     size_t second_index);

  Batch& batch_;
  ObjectTable& objects_;
  std::deque<Storage> storages_;
  size_t used_storage_count_ = 0;
  std::vector<Storage*> argument_storages_;
  std::vector<Bytes> saved_bytes_;
  bool has_type_punning_ = false;

  Bytes private_bytes_;
  Storage private_storage_;
  Bytes local_bytes_;
  Storage local_storage_;
  std::vector<AllocatedObject*> local_objects_;
  size_t local_memory_size_ = 0;
  absl::flat_hash_map<const clc::Function*, CachedConstants> constant_cache_;
  size_t constant_cache_size_ = 0;
  Storage constant_storage_;
};

}  // namespace clobber::interpreter

#endif  // CLOBBER_REFERENCE_KERNEL_BINDINGS_H_
