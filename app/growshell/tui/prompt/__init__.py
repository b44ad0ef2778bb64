"""The line where requests and commands are typed."""
