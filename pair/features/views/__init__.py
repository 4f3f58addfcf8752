"""The Now, Working and Memory views."""
