"""The model that runs on this machine: its weights, its server and the calls to it."""
