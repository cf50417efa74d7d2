"""Child processes, their limits and the sandbox: the code that depends on the operating system."""
