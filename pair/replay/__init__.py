"""Playing a scripted day through the real engine on a virtual clock."""
