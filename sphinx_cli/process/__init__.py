"""Child processes, their limits and the sandbox: the code that depends on the operating system.

The rest of Sphinx uses `system` (facts about the machine), `children` (starting processes), `streams`,
`background`, `watchdog` and `sandbox`. The first two choose between the back ends `posix` and `windows`,
which docs/platforms.md compares.
"""
