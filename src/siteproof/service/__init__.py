"""The use cases behind the command line and the Python API."""
