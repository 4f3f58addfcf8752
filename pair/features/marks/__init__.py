"""Each test's last result beside it in the buffer, and each failure as a diagnostic on its line."""
