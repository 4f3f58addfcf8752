"""Starting programs so that none outlives its time limit or is lost track of."""
