#include "reference/kernel/bindings.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/format.h"
#include "base/status.h"
#include "clc/analysis.h"

namespace clobber::interpreter {
namespace {

using clc::AddressSpace;

// The alignment of the widest type, which every device guarantees for a buffer.
constexpr size_t kBufferAlignment = 128;
constexpr size_t kMaxRetainedScratchSize = 8 << 20;

size_t GetVariableAlignment(const clc::Variable& variable) {
  return std::max(variable.explicit_alignment, clc::GetAlignment(variable.type));
}

bool HasWritableTarget(const clc::Type& type) {
  if (!type.IsPointer()) return type.image.access != Access::kReadOnly;
  return !type.inner_type->qualifiers.is_const &&
         type.inner_type->qualifiers.space != AddressSpace::kConstant;
}

// Grows `storage` to at least `size` bytes. Its contents are not preserved, as all bytes are
// treated as uninitialized.
void GrowScratch(Storage& storage, size_t size, bool has_type_punning) {
  if (storage.bytes->size() < size) {
    *storage.bytes = Bytes(std::vector<uint8_t>(size));
    storage.initialized_mask.resize(size);
  }
  storage.alias_classes.assign(has_type_punning ? size : 0, 0);
}

}  // namespace

Storage& MemoryBindings::GetOrCreateStorage(Bytes& bytes) {
  for (Storage* storage : argument_storages_) {
    if (storage && storage->bytes == &bytes) return *storage;
  }
  if (used_storage_count_ == storages_.size()) storages_.emplace_back();
  Storage& storage = storages_[used_storage_count_++];
  storage.ResetStorage(bytes, AddressSpace::kGlobal);
  return storage;
}

void MemoryBindings::BindLocalMemory(AllocatedObject& slot, const clc::Variable* variable,
                                     size_t size, size_t alignment) {
  // A device may align each local object to kBufferAlignment, so `size` is rounded up to it.
  const size_t stride = (size + kBufferAlignment - 1) / kBufferAlignment * kBufferAlignment;
  objects_.BeginLifetime(slot, {&local_storage_, variable, 0, size, stride, alignment});
  local_objects_.push_back(&slot);
  local_memory_size_ += stride;
}

void MemoryBindings::BindArgument(const clc::Variable& parameter, size_t argument_index) {
  const KernelArgument& argument = batch_.launch->arguments[argument_index];
  const clc::Type& type = parameter.type;
  AllocatedObject& slot = objects_.GetPointeeObject(parameter);
  bool is_writable = HasWritableTarget(type);
  Storage* storage = nullptr;
  if (const auto* local_memory = std::get_if<LocalMemoryArgument>(&argument)) {
    BindLocalMemory(slot, nullptr, local_memory->size, clc::GetAlignment(*type.inner_type));
  } else if (const auto* image = std::get_if<ImageView>(&argument)) {
    storage = &GetOrCreateStorage(*image->bytes);
  } else if (const auto* buffer = std::get_if<BufferView>(&argument); buffer && buffer->bytes) {
    storage = &GetOrCreateStorage(*buffer->bytes);
    is_writable &= buffer->access != Access::kReadOnly;
    // A const pointer to a write-only buffer permits no access, so its object has size 0.
    const bool is_inaccessible = !is_writable && buffer->access == Access::kWriteOnly;
    objects_.BeginLifetime(slot, {.storage = storage,
                                  .base_offset = buffer->offset,
                                  .size = is_inaccessible ? 0 : buffer->size,
                                  .alignment = kBufferAlignment,
                                  .access = is_writable ? buffer->access : Access::kReadOnly});
  }
  argument_storages_.push_back(storage);
  if (!storage || !is_writable) return;
  storage->is_shared = true;
  storage->access_history.ResetHistory(
      storage->bytes->size(), type.IsPointer() ? MemoryFence::kGlobal : MemoryFence::kImage,
      batch_.latest_epoch);
  if (has_type_punning_) storage->alias_classes.resize(storage->bytes->size());
}

// Validates two arguments that share a Storage which the kernel may write.
absl::Status MemoryBindings::CheckArgumentAliasing(const clc::Function& kernel, size_t first_index,
                                                   size_t second_index) {
  const clc::Type& first_type = kernel.parameters[first_index]->type;
  const clc::Type& second_type = kernel.parameters[second_index]->type;
  const auto make_aliasing_error = [&](absl::string_view reason, absl::string_view section) {
    return MakeUndefinedError(std::format("arguments `{}` and `{}` share written memory {}",
                                          kernel.parameters[first_index]->name,
                                          kernel.parameters[second_index]->name, reason),
                              section);
  };
  if (!first_type.IsPointer() || !second_type.IsPointer()) {
    if (clc::IsSameType(first_type, second_type)) return absl::OkStatus();
    return make_aliasing_error("and one is an image; expected both to have the same type",
                               "Setting Kernel Arguments");
  }
  const AllocatedObject& first_object = objects_.GetPointeeObject(*kernel.parameters[first_index]);
  const AllocatedObject& second_object =
      objects_.GetPointeeObject(*kernel.parameters[second_index]);
  if (first_object.base_offset >= second_object.base_offset + second_object.size ||
      second_object.base_offset >= first_object.base_offset + first_object.size ||
      (first_object.access == Access::kReadOnly && second_object.access == Access::kReadOnly)) {
    return absl::OkStatus();
  }
  if (first_object.base_offset != second_object.base_offset ||
      first_object.size != second_object.size) {
    return make_aliasing_error(std::format("through different buffers (offset={} size={} and "
                                           "offset={} size={}); expected equal or disjoint ranges",
                                           first_object.base_offset, first_object.size,
                                           second_object.base_offset, second_object.size),
                               "Creating Buffer Objects");
  }
  if (first_type.inner_type->qualifiers.space != second_type.inner_type->qualifiers.space) {
    return make_aliasing_error(
        std::format("in address spaces {} and {}; expected the same address space",
                    first_type.inner_type->qualifiers.space,
                    second_type.inner_type->qualifiers.space),
        "Address Space Qualifiers");
  }
  if (clc::IsSameType(*first_type.inner_type, *second_type.inner_type)) return absl::OkStatus();
  if (clc::GetElementType(*first_type.inner_type).record &&
      clc::GetElementType(*second_type.inner_type).record) {
    return make_aliasing_error("through pointers to different struct types; expected the same type",
                               "Aliasing Rules");
  }
  first_object.storage->alias_classes.resize(first_object.storage->bytes->size());
  return absl::OkStatus();
}

absl::Status MemoryBindings::BindKernel(const clc::Function& kernel) {
  ++batch_.latest_epoch;
  has_type_punning_ = kernel.reachability.has_type_punning;
  used_storage_count_ = 0;
  argument_storages_.clear();
  local_objects_.clear();
  local_memory_size_ = 0;
  private_storage_.ResetStorage(private_bytes_, AddressSpace::kPrivate);
  local_storage_.ResetStorage(local_bytes_, AddressSpace::kLocal);
  local_storage_.is_shared = true;
  for (size_t i = 0; i < kernel.parameters.size(); ++i) BindArgument(*kernel.parameters[i], i);
  for (const clc::Variable* variable : kernel.reachability.static_variables) {
    if (variable->GetAddressSpace() != AddressSpace::kLocal) continue;
    BindLocalMemory(objects_.GetVariableObject(*variable), variable, clc::GetSize(variable->type),
                    GetVariableAlignment(*variable));
  }
  for (size_t second_index = 0; second_index < argument_storages_.size(); ++second_index) {
    const Storage* storage = argument_storages_[second_index];
    if (storage && storage->bytes->size() > INT32_MAX) {
      return MakeLimitError(
          std::format("memory object of argument `{}` has size={}; expected at most {} bytes",
                      kernel.parameters[second_index]->name, storage->bytes->size(), INT32_MAX));
    }
    for (size_t first_index = 0; storage && storage->is_shared && first_index < second_index;
         ++first_index) {
      if (argument_storages_[first_index] == storage)
        RETURN_IF_ERROR(CheckArgumentAliasing(kernel, first_index, second_index));
    }
  }
  return absl::OkStatus();
}

bool MemoryBindings::BindConstants(const clc::Function& kernel) {
  if (constant_cache_size_ > kMaxRetainedScratchSize) {
    constant_cache_.clear();
    constant_cache_size_ = 0;
  }
  CachedConstants& cache_entry = constant_cache_[&kernel];
  const FloatRules& float_rules = batch_.launch->float_rules;
  const bool needs_initialization =
      cache_entry.unit.expired() ||
      std::memcmp(&cache_entry.float_rules, &float_rules, sizeof float_rules) != 0;
  constant_storage_.ResetStorage(cache_entry.bytes, AddressSpace::kConstant);
  size_t size = 0;
  for (const clc::Variable* variable : kernel.reachability.static_variables) {
    if (variable->GetAddressSpace() != AddressSpace::kConstant || !variable->is_in_memory) continue;
    AllocatedObject& object = objects_.GetVariableObject(*variable);
    objects_.BeginLifetime(object,
                           {&constant_storage_, variable, size, clc::GetSize(variable->type), 0,
                            GetVariableAlignment(*variable),
                            needs_initialization ? Access::kReadWrite : Access::kReadOnly});
    size += object.size;
    if (!has_type_punning_) continue;
    constant_storage_.alias_classes.resize(size);
    constant_storage_.SetEffectiveTypes(object.base_offset, variable->type);
  }
  if (!needs_initialization) return false;
  cache_entry = {.float_rules = float_rules, .bytes = Bytes(std::vector<uint8_t>(size))};
  constexpr size_t kEntrySize = 1024;
  constant_cache_size_ += size + kEntrySize;
  return true;
}

void MemoryBindings::CacheConstants(const clc::Function& kernel) {
  constant_cache_[&kernel].unit = batch_.launch->program->unit;
  BindConstants(kernel);
}

void MemoryBindings::BeginBatch(const clc::Function& kernel) {
  GrowScratch(private_storage_, kernel.reachability.private_size * batch_.item_count,
              has_type_punning_);
  if (local_objects_.empty()) return;
  const size_t group_count = batch_.groups.size();
  GrowScratch(local_storage_, local_memory_size_ * group_count, has_type_punning_);
  local_storage_.MarkBytesInitialized(0, local_memory_size_ * group_count, false);
  // The work-groups use the latest epoch. The history starts one epoch earlier, because
  // RecordCopy() needs an epoch that precedes theirs.
  local_storage_.access_history.ResetHistory(local_memory_size_ * group_count, MemoryFence::kLocal,
                                             batch_.latest_epoch++);
  for (WorkGroup& group : batch_.groups) group.barrier_epochs.fill(batch_.latest_epoch);
  size_t base_offset = 0;
  for (AllocatedObject* object : local_objects_) {
    object->base_offset = base_offset;
    for (size_t i = 0; i < group_count; ++i, base_offset += object->stride) {
      if (has_type_punning_ && object->variable)
        local_storage_.SetEffectiveTypes(base_offset, object->variable->type);
    }
  }
}

AllocatedObject& MemoryBindings::CreatePrivateObject(const clc::Variable& variable, size_t offset) {
  AllocatedObject& object = objects_.GetVariableObject(variable);
  const size_t size = clc::GetSize(variable.type);
  objects_.BeginLifetime(
      object, {&private_storage_, &variable, offset, size, size, GetVariableAlignment(variable)});
  private_storage_.MarkBytesInitialized(offset, size * batch_.item_count, false);
  if (!has_type_punning_) return object;
  private_storage_.SetEffectiveTypes(offset, variable.type);
  uint8_t* const alias_classes = private_storage_.alias_classes.data() + offset;
  for (size_t i = 1; i < batch_.item_count; ++i)
    std::copy_n(alias_classes, size, alias_classes + i * size);
  return object;
}

void MemoryBindings::SaveWritableMemory() {
  for (size_t i = 0; i < used_storage_count_; ++i) {
    saved_bytes_.push_back(storages_[i].is_shared ? *storages_[i].bytes : Bytes());
  }
}

void MemoryBindings::RestoreWritableMemory() {
  for (size_t i = 0; i < saved_bytes_.size(); ++i) {
    if (storages_[i].is_shared) *storages_[i].bytes = std::move(saved_bytes_[i]);
  }
  saved_bytes_.clear();
}

void MemoryBindings::EndLaunch() {
  saved_bytes_.clear();
  const auto trim_storage = [](Storage& storage) {
    storage.access_history.TrimShadowMemory();
    if (!storage.contended_offsets.empty()) storage.contended_offsets.clear();
    if (storage.alias_classes.size() > kMaxRetainedScratchSize)
      storage.alias_classes = std::vector<uint8_t>();
    if (storage.initialized_mask.size() <= kMaxRetainedScratchSize) return;
    *storage.bytes = Bytes();
    storage.initialized_mask = std::vector<uint8_t>();
  };
  std::for_each_n(storages_.begin(), used_storage_count_, trim_storage);
  trim_storage(private_storage_);
  trim_storage(local_storage_);
}

}  // namespace clobber::interpreter
