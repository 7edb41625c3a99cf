// One end of the socket between the supervisor and a worker.
#ifndef CLOBBER_CAMPAIGN_WORKER_CONNECTION_H_
#define CLOBBER_CAMPAIGN_WORKER_CONNECTION_H_

#include <optional>
#include <string>
#include <utility>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "base/json.h"
#include "base/system.h"

namespace clobber {

class Connection {
 public:
  explicit Connection(FileDescriptor socket) : socket_(std::move(socket)) {}

  // Ignores errors. If the peer has disconnected, the next ReceiveLine() detects it.
  template <class Message>
  void SendMessage(const Message& message) {
    SendLine(SerializeToJson(message, JsonLayout::kSingleLine));
  }
  // Returns the next line, or nullopt if the peer disconnects or sends nothing for `timeout` before
  // the line is complete.
  std::optional<std::string> ReceiveLine(absl::Duration timeout);
  bool IsClosed() const { return is_closed_; }

 private:
  void SendLine(absl::string_view line);

  FileDescriptor socket_;
  std::string receive_buffer_;
  bool is_closed_ = false;
};

}  // namespace clobber

#endif  // CLOBBER_CAMPAIGN_WORKER_CONNECTION_H_
