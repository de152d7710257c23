"""The child process that runs a submission. It reports results, and validates nothing.

It is started as a package of its own, without the toolkit, so it uses relative imports, the
standard library and NumPy only, and psutil on Windows and macOS. A challenge run also loads the
libraries that an entry may use.
"""
