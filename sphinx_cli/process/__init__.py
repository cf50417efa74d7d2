"""Child processes, their limits and the sandbox: the code that depends on the operating system.

The rest of Sphinx uses `system` (facts about the machine), `children` (starting processes), `watchdog` and
`sandbox`. The first two choose between the back ends `posix` and `windows`. docs/platforms.md compares them.
"""
