"""What runs inside an environment: standard library only, Python 3.6+. It records facts and never judges them.

There it is imported as `_spawnlab`, from a copy of this folder, so all its imports are relative.
"""
