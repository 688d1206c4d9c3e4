title: Graph Embeddings, Derived
author: the authors of Graph Embeddings, Derived
copyright: "2027"
only_build_toc_files: true
exclude_patterns: [".*", _build, build, assignments, benchmarks, publishing, refimpl, tests, "**/.ipynb_checkpoints"]
bibtex_bibfiles: [book/references.bib]

repository:
  url: ""  # such as https://github.com/OWNER/NAME; docs/publishing.md says what it turns on

execute:
  execute_notebooks: "off"  # the stored outputs are published; `make test` runs them again

parse:
  myst_enable_extensions: [amsmath, colon_fence, dollarmath]

html:
  extra_footer: Text and code are under the MIT licence. The data sets keep their own terms.

sphinx:
  recursive_update: true
  local_extensions:
    publishing.extension: .
  extra_extensions:
    - sphinx-mathjax-offline
    - sphinx_exercise
    - sphinx_proof
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
  config:
    autodoc_member_order: bysource
    autodoc_mock_imports: [torch]
    autodoc_typehints: none
    bibtex_reference_style: author_year
    default_role: literal
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_theme_options:
      navbar_persistent: []  # or a second search bar breaks the menu at phone width
    myst_heading_anchors: 3
    napoleon_use_ivar: true
    nitpick_ignore_regex: [[py:class, "(pandas|numpy|collections)\\..*"]]  # a link needs a network
    nb_mime_priority_overrides: [[html, text/markdown, 5]]
    nb_render_markdown_format: myst
