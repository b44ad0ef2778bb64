"""HTTP for sandboxed code, which has no sockets: the guest asks, and the broker decides and sends."""
