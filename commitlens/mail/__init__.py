"""Bytes to messages: files, mbox, Maildir, pasted pages and the archive client."""
