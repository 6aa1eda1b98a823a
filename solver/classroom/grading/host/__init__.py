"""The child process in which a submission's code runs. It judges nothing, and imports little."""
