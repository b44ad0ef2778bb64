"""Large builds. A manager splits its module into parts, each is built in the same way, and tests decide what stays."""
