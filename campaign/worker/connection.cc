#include "campaign/worker/connection.h"

#include <poll.h>
#include <sys/socket.h>

#include <cerrno>

namespace clobber {

void Connection::SendLine(absl::string_view line) {
  while (!line.empty()) {
    const ssize_t sent_bytes = send(socket_.GetFd(), line.data(), line.size(), MSG_NOSIGNAL);
    if (sent_bytes < 0 && errno != EINTR) return;
    if (sent_bytes > 0) line.remove_prefix(sent_bytes);
  }
}

std::optional<std::string> Connection::ReceiveLine(absl::Duration timeout) {
  const timespec poll_timeout = absl::ToTimespec(timeout);
  size_t newline_index = receive_buffer_.find('\n');
  while (newline_index == std::string::npos) {
    pollfd poll_entry = {.fd = socket_.GetFd(), .events = POLLIN};
    if (is_closed_ || ppoll(&poll_entry, 1, &poll_timeout, nullptr) <= 0) return std::nullopt;
    char chunk[1 << 16];
    const ssize_t received_bytes = recv(socket_.GetFd(), chunk, sizeof(chunk), 0);
    is_closed_ = received_bytes <= 0;
    if (is_closed_) return std::nullopt;
    receive_buffer_.append(chunk, received_bytes);
    newline_index = receive_buffer_.find('\n', receive_buffer_.size() - received_bytes);
  }
  std::string line = receive_buffer_.substr(0, newline_index);
  receive_buffer_.erase(0, newline_index + 1);
  return line;
}

}  // namespace clobber
