"""What a table says about itself: exact relations, groups and time."""
