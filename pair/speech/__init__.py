"""Turning speech into text on this machine: the recorder, and a process that holds the model."""
