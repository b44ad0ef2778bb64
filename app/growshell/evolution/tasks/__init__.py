"""Long work, which waits in a queue that outlasts the process."""
