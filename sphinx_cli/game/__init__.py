"""The rules in plain Python: the reference that the referee and `verify` use. They do no I/O."""
