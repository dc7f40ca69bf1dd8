"""`bt-mission dry-run`: a tree on scripted leaves and a manual clock."""
