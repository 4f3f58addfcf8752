-- Sizes past which the plugin holds back. The first two are the daemon's, from pair/limits.py.

return {
  SOCKET_MESSAGE_BYTES = 4 * 1024 * 1024,
  BUFFER_BYTES = 512 * 1024,
  QUEUE_BYTES = 8 * 1024 * 1024,
  QUEUE_MESSAGES = 1000,
}
