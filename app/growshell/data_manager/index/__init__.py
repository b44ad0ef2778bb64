"""What libcst reads from each module, kept in TinyDB."""
