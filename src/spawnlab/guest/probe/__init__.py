"""The probe: it loads into every process of the program and writes down what happens.

It must not change the result. So it imports next to nothing, and patches a module only once the program
has imported it. Annotations are quoted, and `typing` is never imported.
"""
