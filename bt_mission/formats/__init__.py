"""Tree files and YAML files: readers, static checks and the factory."""
