"""The sandbox: every run starts from the same world, and leaves it as it was.

`base.Sandbox` is the interface, and `levels.strongest` chooses among its kinds.
"""
