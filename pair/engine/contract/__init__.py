"""The types of what a feature can bring, beside its routes and machines."""
