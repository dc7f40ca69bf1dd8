# The manual as a site: ./run docs. The navigation is the list of pages in docs/index.md.
site_name: bt_mission
site_description: Mission control for ROS 2 robots, with behavior trees
strict: true
# So that the pages can be opened straight from the disk. Only the search needs a server.
use_directory_urls: false
exclude_docs: /hooks/
not_in_nav: /repository/
watch: [bt_mission, CONTRIBUTING.md, examples]

hooks:
  - docs/hooks/navigation.py
  - docs/hooks/repository.py
  - docs/hooks/tables.py
  - docs/hooks/offline.py

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false # Its fonts would come from the network.
  features: [content.code.copy, navigation.footer, navigation.tabs, search.highlight, toc.follow]
extra:
  generator: false
extra_css: [site.css]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      # GitHub's anchors, so that one link serves the site and the repository.
      slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            filters: ["!."] # No member, but for those that a page names as public.
            inherited_members: true
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_symbol_type_heading: true
            show_bases: false
            show_source: false
            merge_init_into_class: true
            separate_signature: true
            show_signature_annotations: true
            docstring_section_style: list
