title: Predicting aircraft taxi time
author: The taxilib contributors
copyright: "2027"
only_build_toc_files: true
execute:
  execute_notebooks: "off" # taxilib executes the chapters, through papermill
  stderr_output: warn
bibtex_bibfiles: [references.bib]
latex:
  use_jupyterbook_latex: false
html:
  home_page_in_toc: true
  favicon: _static/icon.svg
parse:
  myst_enable_extensions: [attrs_block, colon_fence, deflist, dollarmath, amsmath]
sphinx:
  local_extensions: {taxibook: _ext}
  recursive_update: true
  config:
    # Jupyter Book's own list, without live code and comments, whose scripts fail or call other sites.
    extensions:
      - jupyter_book
      - myst_nb
      - sphinx_book_theme
      - sphinx_copybutton
      - sphinx_design
      - sphinx_togglebutton
      - sphinx_external_toc
      - sphinxcontrib.bibtex
      - sphinx.ext.autodoc
      - sphinx.ext.napoleon
      - sphinxarg.ext
      - taxibook
    language: en
    smartquotes: false # a user's text, and an option such as --out, stay as typed
    myst_heading_anchors: 3
    myst_disable_syntax: [myst_line_comment] # a line of prose may start with %
    mathjax_path: mathjax/tex-chtml.js
    mathjax3_config:
      startup: {elements: [.math]} # a user's title in the sidebar is no formula
      options: {enableMenu: false}
    bibtex_default_style: unsrt
    autodoc_typehints: none
    autodoc_member_order: bysource
    autodoc_default_options: {exclude-members: "set_fit_request, set_predict_request, set_score_request, set_transform_request"}
    default_role: code
    napoleon_use_ivar: true
    strip_signature_backslash: true # or a fitted attribute loses its trailing underscore
    toc_object_entries_show_parents: hide
    nitpick_ignore_regex: [["py:.*", ".*"]] # other libraries' names cannot be resolved offline
    html_copy_source: false
    html_use_index: false
    html_domain_indices: false
    html_context: {default_mode: auto}
    html_theme_options:
      max_navbar_depth: 2
      navbar_persistent: []
      use_download_button: false
      use_fullscreen_button: false
      launch_buttons: {}
