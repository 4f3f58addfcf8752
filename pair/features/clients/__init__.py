"""Clients coming and going: their project, what they missed, and problems with the config."""
