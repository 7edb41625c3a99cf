// The worker process, which is the only process that loads a driver.
#ifndef CLOBBER_CAMPAIGN_WORKER_SERVE_H_
#define CLOBBER_CAMPAIGN_WORKER_SERVE_H_

#include "absl/status/status.h"
#include "base/system.h"

namespace clobber {

// Implements the worker side of campaign/worker/protocol.h. Returns only if initialization fails.
absl::Status ServeSupervisor(FileDescriptor socket, const FileDescriptor& shared_memory_file);

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_WORKER_SERVE_H_
