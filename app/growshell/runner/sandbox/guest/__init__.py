"""What runs in the sandbox's own processes. Start-up time counts here: nothing heavy is imported at the top."""
