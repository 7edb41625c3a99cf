// The calls that read, write, fill and copy buffers and images.
#include "driver/calls/translator.h"

namespace clobber::calls {

Operand StatementTranslator::MakeHostOperand(uint64_t size, const Data* data,
                                             bool is_blocking) const {
  using enum HostMemory::Usage;
  return MakePointerOperand(HostMemory{!data         ? kReadTarget
                                       : is_blocking ? kTransient
                                                     : kSource,
                                       size, data, HasCallVariant(CallVariant::kUnalignedPointer)});
}

void StatementTranslator::EnqueueTransfer(const BufferRange& command, bool is_blocking,
                                          const Data* data) {
  const Object& buffer = GetObject(command.buffer);
  const uint64_t size = ResolveSize(command.size, command.offset, buffer.size);
  const Operand host_operand = MakeHostOperand(size, data, is_blocking);
  if (buffer.kind == ObjectKind::kSvm) {
    const Operand svm_operand = MemoryOffset{&buffer, command.offset};
    EnqueueCommand(command, CL_CONSTANT(CL_COMMAND_SVM_MEMCPY), CL_FUNCTION(clEnqueueSVMMemcpy),
                   {BlockingFlag{is_blocking}, data ? svm_operand : host_operand,
                    data ? host_operand : svm_operand, size});
    return;
  }
  EnqueueCommand(
      command, data ? CL_CONSTANT(CL_COMMAND_WRITE_BUFFER) : CL_CONSTANT(CL_COMMAND_READ_BUFFER),
      data ? CL_FUNCTION(clEnqueueWriteBuffer) : CL_FUNCTION(clEnqueueReadBuffer),
      {MakeObjectOperand(buffer), BlockingFlag{is_blocking}, command.offset, size, host_operand});
}

void StatementTranslator::EnqueueTransfer(const RectTransfer& command, const Data* data) {
  const StridedRegion host_box = MakeRectRegion(command.host_origin, command.region,
                                                command.host_row_pitch, command.host_slice_pitch);
  EnqueueCommand(
      command,
      data ? CL_CONSTANT(CL_COMMAND_WRITE_BUFFER_RECT) : CL_CONSTANT(CL_COMMAND_READ_BUFFER_RECT),
      data ? CL_FUNCTION(clEnqueueWriteBufferRect) : CL_FUNCTION(clEnqueueReadBufferRect),
      {MakeObjectOperand(GetObject(command.buffer)), BlockingFlag{command.is_blocking},
       SizeArray{command.origin}, SizeArray{command.host_origin},
       MakeRegionOperand(host_box.extent), command.row_pitch, command.slice_pitch,
       command.host_row_pitch, command.host_slice_pitch,
       MakeHostOperand(host_box.GetPaddedEndOffset(), data, command.is_blocking)});
}

void StatementTranslator::EnqueueTransfer(const ImageTransfer& command, const Data* data) {
  const Object& image = GetObject(command.image);
  const Size3 region = ResolveImageRegion(*image.image, command.origin, command.region);
  const StridedRegion host_box =
      MakeImageRegion(*image.image, region, command.row_pitch, command.slice_pitch);
  EnqueueCommand(
      command, data ? CL_CONSTANT(CL_COMMAND_WRITE_IMAGE) : CL_CONSTANT(CL_COMMAND_READ_IMAGE),
      data ? CL_FUNCTION(clEnqueueWriteImage) : CL_FUNCTION(clEnqueueReadImage),
      {MakeObjectOperand(image), BlockingFlag{command.is_blocking}, SizeArray{command.origin},
       MakeRegionOperand(region), command.row_pitch, command.slice_pitch,
       MakeHostOperand(host_box.GetPaddedEndOffset(), data, command.is_blocking)});
}

void StatementTranslator::TranslateCommand(const Read& command) {
  EnqueueTransfer(command, command.is_blocking, nullptr);
}
void StatementTranslator::TranslateCommand(const Write& command) {
  EnqueueTransfer(command, command.is_blocking, &command.data);
}
void StatementTranslator::TranslateCommand(const ReadRect& command) {
  EnqueueTransfer(command, nullptr);
}
void StatementTranslator::TranslateCommand(const WriteRect& command) {
  EnqueueTransfer(command, &command.data);
}
void StatementTranslator::TranslateCommand(const ReadImage& command) {
  EnqueueTransfer(command, nullptr);
}
void StatementTranslator::TranslateCommand(const WriteImage& command) {
  EnqueueTransfer(command, &command.data);
}

void StatementTranslator::TranslateCommand(const Fill& command) {
  const Object& buffer = GetObject(command.buffer);
  const uint64_t size = ResolveSize(command.size, command.offset, buffer.size);
  const HostMemory pattern{HostMemory::Usage::kTransient, command.pattern_size, &command.data};
  if (buffer.kind == ObjectKind::kSvm) {
    EnqueueCommand(command, CL_CONSTANT(CL_COMMAND_SVM_MEMFILL), CL_FUNCTION(clEnqueueSVMMemFill),
                   {MemoryOffset{&buffer, command.offset}, pattern, pattern.size, size});
    return;
  }
  EnqueueCommand(command, CL_CONSTANT(CL_COMMAND_FILL_BUFFER), CL_FUNCTION(clEnqueueFillBuffer),
                 {MakeObjectOperand(buffer), MakePointerOperand(pattern),
                  MakeSizeOperand(pattern.size), command.offset, size});
}

void StatementTranslator::TranslateCommand(const FillImage& command) {
  const Object& image = GetObject(command.image);
  // Unlike a buffer's fill pattern, the fill color is not specified to be reusable after the call
  // returns.
  EnqueueCommand(
      command, CL_CONSTANT(CL_COMMAND_FILL_IMAGE), CL_FUNCTION(clEnqueueFillImage),
      {MakeObjectOperand(image),
       MakePointerOperand(
           HostMemory{HostMemory::Usage::kSource, sizeof(cl_float4), &command.color}),
       SizeArray{command.origin},
       MakeRegionOperand(ResolveImageRegion(*image.image, command.origin, command.region))});
}

void StatementTranslator::TranslateCommand(const Copy& command) {
  const Object& source = GetObject(command.source);
  const Object& target = GetObject(command.target);
  const uint64_t size = ResolveSize(command.size, command.source_offset, source.size);
  if (source.kind == ObjectKind::kSvm) {
    EnqueueCommand(command, CL_CONSTANT(CL_COMMAND_SVM_MEMCPY), CL_FUNCTION(clEnqueueSVMMemcpy),
                   {BlockingFlag{}, MemoryOffset{&target, command.target_offset},
                    MemoryOffset{&source, command.source_offset}, size});
    return;
  }
  EnqueueCommand(
      command, CL_CONSTANT(CL_COMMAND_COPY_BUFFER), CL_FUNCTION(clEnqueueCopyBuffer),
      {MakeObjectOperand(source), &target, command.source_offset, command.target_offset, size});
}

void StatementTranslator::TranslateCommand(const CopyRect& command) {
  EnqueueCommand(
      command, CL_CONSTANT(CL_COMMAND_COPY_BUFFER_RECT), CL_FUNCTION(clEnqueueCopyBufferRect),
      {MakeObjectOperand(GetObject(command.source)), &GetObject(command.target),
       SizeArray{command.source_origin}, SizeArray{command.target_origin},
       MakeRegionOperand(ReplaceZerosWithOnes(command.region)), command.source_row_pitch,
       command.source_slice_pitch, command.target_row_pitch, command.target_slice_pitch});
}

void StatementTranslator::TranslateCommand(const CopyImage& command) {
  const Object& source = GetObject(command.source);
  EnqueueCommand(command, CL_CONSTANT(CL_COMMAND_COPY_IMAGE), CL_FUNCTION(clEnqueueCopyImage),
                 {MakeObjectOperand(source), &GetObject(command.target),
                  SizeArray{command.source_origin}, SizeArray{command.target_origin},
                  MakeRegionOperand(
                      ResolveImageRegion(*source.image, command.source_origin, command.region))});
}

void StatementTranslator::TranslateCommand(const CopyImageToBuffer& command) {
  const Object& image = GetObject(command.image);
  EnqueueCommand(
      command, CL_CONSTANT(CL_COMMAND_COPY_IMAGE_TO_BUFFER),
      CL_FUNCTION(clEnqueueCopyImageToBuffer),
      {MakeObjectOperand(image), &GetObject(command.buffer), SizeArray{command.origin},
       MakeRegionOperand(ResolveImageRegion(*image.image, command.origin, command.region)),
       command.offset});
}

void StatementTranslator::TranslateCommand(const CopyBufferToImage& command) {
  const Object& image = GetObject(command.image);
  EnqueueCommand(
      command, CL_CONSTANT(CL_COMMAND_COPY_BUFFER_TO_IMAGE),
      CL_FUNCTION(clEnqueueCopyBufferToImage),
      {MakeObjectOperand(GetObject(command.buffer)), &image, command.offset,
       SizeArray{command.origin},
       MakeRegionOperand(ResolveImageRegion(*image.image, command.origin, command.region))});
}

}  // namespace clobber::calls
