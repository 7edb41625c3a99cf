#include "driver/run/context.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/synchronization/notification.h"
#include "base/status.h"
#include "driver/calls/translator.h"
#include "driver/info.h"
#include "driver/offline.h"
#include "driver/run/monitor.h"

namespace clobber::calls {
namespace {

// A built program uses up to a few megabytes of driver memory.
constexpr size_t kMaxCachedPrograms = 96;

bool IsSameBuild(const DeclareProgram& a, const DeclareProgram& b) {
  return a.standard == b.standard && a.is_unoptimized == b.is_unoptimized &&
         a.has_argument_info == b.has_argument_info && a.build_method == b.build_method &&
         (a.source == b.source || a.source->text == b.source->text);
}

// Runs the steps of one build. After a step fails, the remaining steps are skipped.
class ProgramBuilder {
 public:
  ProgramBuilder(cl_context context, const std::vector<cl_device_id>& devices,
                 CallReporter report_call)
      : context_(context), devices_(devices), report_call_(report_call) {}

  void CreateFromSource(const std::string& source) {
    const char* text = source.c_str();
    ReplaceProgram("clCreateProgramWithSource", [&](cl_int* error) {
      return clCreateProgramWithSource(context_, 1, &text, nullptr, error);
    });
  }

  void CreateFromSourceParts(const std::string& source) {
    const size_t lengths[] = {source.size() / 2, 0};
    const char* texts[] = {source.c_str(), source.c_str() + lengths[0]};
    ReplaceProgram("clCreateProgramWithSource", [&](cl_int* error) {
      return clCreateProgramWithSource(context_, 2, texts, lengths, error);
    });
  }

  void CreateFromOfflineModule(const DeclareProgram& program) {
    report_call_("the offline compiler");
    const auto address_bits =
        QueryInfo<cl_uint>(clGetDeviceInfo, devices_[0], CL_DEVICE_ADDRESS_BITS);
    const absl::StatusOr<OfflineModule> module =
        address_bits == 64
            ? CompileOfflineModule(program)
            : MakeUnsupportedError(
                  absl::StrCat("SPIR-V requires CL_DEVICE_ADDRESS_BITS == 64; the device reports ",
                               address_bits));
    if (!module.ok()) {
      verdict_ = {IsUnsupportedError(module.status()) ? Outcome::kSkip : Outcome::kInconclusive,
                  std::string(module.status().message())};
    }
    ReplaceProgram("clCreateProgramWithIL", [&](cl_int* error) {
      return clCreateProgramWithIL(context_, module->spirv.data(), module->spirv.size(), error);
    });
  }

  void BuildProgram(const std::string& options) {
    RunStep("clBuildProgram", [&] {
      return clBuildProgram(program_.get(), 0, nullptr, options.c_str(), nullptr, nullptr);
    });
  }

  void BuildWithCallback(const std::string& options) {
    RunStep("clBuildProgram", [&] {
      absl::Notification completion;
      const auto notify_completion = [](cl_program, void* user_data) {
        static_cast<absl::Notification*>(user_data)->Notify();
      };
      const cl_int status = clBuildProgram(program_.get(), 0, nullptr, options.c_str(),
                                           notify_completion, &completion);
      if (status != CL_SUCCESS) return status;
      completion.WaitForNotification();
      cl_build_status build_status = CL_BUILD_NONE;
      clGetProgramBuildInfo(program_.get(), devices_[0], CL_PROGRAM_BUILD_STATUS,
                            sizeof build_status, &build_status, nullptr);
      return build_status == CL_BUILD_SUCCESS ? CL_SUCCESS : CL_BUILD_PROGRAM_FAILURE;
    });
  }

  void CompileProgram(const std::string& options, cl_program header = nullptr) {
    const char* header_name = "header.h";
    RunStep("clCompileProgram", [&] {
      return clCompileProgram(program_.get(), 0, nullptr, options.c_str(), header ? 1 : 0,
                              header ? &header : nullptr, header ? &header_name : nullptr, nullptr,
                              nullptr);
    });
  }

  void CompileSourceAsHeader(const std::string& options) {
    const UniqueHandle<cl_program> header = std::move(program_);
    CreateFromSource("#include \"header.h\"\n");
    CompileProgram(options, header.get());
  }

  void LinkProgram(const char* options) {
    cl_program input_program = program_.get();
    ReplaceProgram("clLinkProgram", [&](cl_int* error) {
      return clLinkProgram(context_, 0, nullptr, options, 1, &input_program, nullptr, nullptr,
                           error);
    });
  }

  void RecreateFromBinaries() {
    const size_t device_count = devices_.size();
    std::vector<size_t> sizes(device_count);
    RunStep("clGetProgramInfo", [&] {
      return clGetProgramInfo(program_.get(), CL_PROGRAM_BINARY_SIZES,
                              device_count * sizeof(size_t), sizes.data(), nullptr);
    });
    std::vector<std::vector<unsigned char>> binaries(sizes.begin(), sizes.end());
    std::vector<const unsigned char*> binary_pointers(device_count);
    for (size_t i = 0; i < device_count; ++i) binary_pointers[i] = binaries[i].data();
    RunStep("clGetProgramInfo", [&] {
      return clGetProgramInfo(program_.get(), CL_PROGRAM_BINARIES, device_count * sizeof(char*),
                              static_cast<void*>(binary_pointers.data()), nullptr);
    });
    if (!verdict_ && std::ranges::count(sizes, 0) > 0) {
      verdict_ = {Outcome::kSkip,
                  "requires program binaries; CL_PROGRAM_BINARY_SIZES is 0 for a device"};
    }
    ReplaceProgram("clCreateProgramWithBinary", [&](cl_int* error) {
      return clCreateProgramWithBinary(context_, device_count, devices_.data(), sizes.data(),
                                       binary_pointers.data(), nullptr, error);
    });
  }

  ValueOrVerdict<UniqueHandle<cl_program>> TakeResult() {
    if (verdict_) return *std::move(verdict_);
    return std::move(program_);
  }

 private:
  void RunStep(const char* call_name, absl::FunctionRef<cl_int()> call_function) {
    if (verdict_) return;
    report_call_(call_name);
    const cl_int status = call_function();
    if (status == CL_SUCCESS) return;
    verdict_ = MakeErrorVerdict(call_name, status);
    Failure& failure = verdict_->failure;
    failure.kind = FailureKind::kBuildFailure;
    failure.rule = "A valid program builds. [Building Program Executables]";
    if (!program_) return;
    for (cl_device_id device : devices_) {
      failure.build_log +=
          QueryInfoString(clGetProgramBuildInfo, program_.get(), device, CL_PROGRAM_BUILD_LOG);
    }
  }

  void ReplaceProgram(const char* call_name, absl::FunctionRef<cl_program(cl_int*)> call_function) {
    RunStep(call_name, [&] {
      cl_int status = CL_SUCCESS;
      if (cl_program new_program = call_function(&status)) program_.reset(new_program);
      return status;
    });
  }

  cl_context context_;
  const std::vector<cl_device_id>& devices_;
  CallReporter report_call_;
  UniqueHandle<cl_program> program_;
  std::optional<Verdict> verdict_;
};

}  // namespace

ValueOrVerdict<std::unique_ptr<Context>> Context::CreateContext(std::vector<cl_device_id> devices,
                                                                CallReporter report_call) {
  auto context = std::make_unique<Context>();
  cl_int status = CL_SUCCESS;
  report_call("clCreateContext");
  context->context_.reset(
      clCreateContext(nullptr, devices.size(), devices.data(), nullptr, nullptr, &status));
  if (status != CL_SUCCESS) return MakeErrorVerdict("clCreateContext", status);
  report_call("clCreateCommandQueue");
  context->queue_.reset(clCreateCommandQueue(context->context_.get(), devices[0], 0, &status));
  if (status != CL_SUCCESS) return MakeErrorVerdict("clCreateCommandQueue", status);

  ContextObjects& context_objects = context->context_objects_;
  context_objects.context.handle = context->context_.get();
  context_objects.queue.handle = context->queue_.get();
  for (cl_device_id device : devices) {
    context_objects.devices.push_back(
        {.kind = ObjectKind::kDevice, .size = context_objects.devices.size(), .handle = device});
  }
  context->devices_ = std::move(devices);
  return context;
}

ValueOrVerdict<UniqueHandle<cl_program>> Context::BuildProgram(const DeclareProgram& program,
                                                               CallReporter report_call) const {
  const std::string options = GetDriverOptions(program);
  ProgramBuilder builder(context_.get(), devices_, report_call);
  if (IsOfflineBuild(program.build_method)) {
    builder.CreateFromOfflineModule(program);
  } else if (program.build_method == BuildMethod::kSplitSource) {
    builder.CreateFromSourceParts(program.source->text);
  } else {
    builder.CreateFromSource(GetDriverSource(program));
  }
  if (program.build_method == BuildMethod::kRebuild) builder.BuildProgram(kFirstBuildOptions);
  if (program.build_method == BuildMethod::kLink) {
    builder.CompileProgram(options);
    builder.LinkProgram("");
  } else if (program.build_method == BuildMethod::kLibrary) {
    builder.CompileSourceAsHeader(options);
    builder.LinkProgram("-create-library");
    builder.LinkProgram("");
  } else if (program.build_method == BuildMethod::kCallback) {
    builder.BuildWithCallback(options);
  } else {
    builder.BuildProgram(options);
  }
  if (program.build_method == BuildMethod::kBinary) {
    builder.RecreateFromBinaries();
    builder.BuildProgram(options);
  }
  return builder.TakeResult();
}

ValueOrVerdict<UniqueHandle<cl_program>> Context::GetOrBuildProgram(const DeclareProgram& program,
                                                                    CallReporter report_call) {
  const auto cache_entry = std::find_if(
      program_cache_.rbegin(), program_cache_.rend(),
      [&](const CachedProgram& entry) { return IsSameBuild(entry.declaration, program); });
  if (cache_entry != program_cache_.rend()) {
    const std::lock_guard lock(cache_mutex_);
    std::rotate(std::prev(cache_entry.base()), cache_entry.base(), program_cache_.end());
  } else {
    ValueOrVerdict<UniqueHandle<cl_program>> new_program = BuildProgram(program, report_call);
    if (std::holds_alternative<Verdict>(new_program)) return new_program;
    report_call("clReleaseProgram");
    const std::lock_guard lock(cache_mutex_);
    if (program_cache_.size() == kMaxCachedPrograms) program_cache_.erase(program_cache_.begin());
    program_cache_.push_back({program, std::get<UniqueHandle<cl_program>>(std::move(new_program))});
  }
  report_call("clRetainProgram");
  clRetainProgram(program_cache_.back().program.get());
  return UniqueHandle<cl_program>(program_cache_.back().program.get());
}

bool Context::HasCachedProgram(const DeclareProgram& program) const {
  const std::lock_guard lock(cache_mutex_);
  return std::ranges::any_of(program_cache_, [&](const CachedProgram& entry) {
    return IsSameBuild(entry.declaration, program);
  });
}

}  // namespace clobber::calls
