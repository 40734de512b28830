# nbdev renders a processed copy of this folder, _proc/, so `..` is the repository there too.
project:
  type: website
  pre-render: env PYTHONPATH=.. python -m tools.website prepare
  post-render: env PYTHONPATH=.. python -m tools.website finish

# nbdev writes the first from pyproject.toml, and `prepare` writes the second.
metadata-files: [nbdev.yml, sidebar.yml]

website:
  page-navigation: true
  bread-crumbs: true
  search:
    location: sidebar
    type: overlay
    limit: 40

format:
  html:
    # Read Markdown as Jupyter and GitHub do. Stray LaTeX stays visible, for the checks to find.
    from: "markdown+gfm_auto_identifiers+lists_without_preceding_blankline+autolink_bare_uris\
      -blank_before_header-blank_before_blockquote-citations-example_lists-fancy_lists\
      -implicit_figures-latex_macros-raw_tex-subscript-superscript"
    theme: [default, assets/theme.scss]
    toc: true
    highlight-style: github
    html-math-method: plain
    html-table-processing: none
    filters: [assets/filter.lua]
    include-after-body:
      - text: <script src="/assets/search.js"></script><script src="/assets/scrolling.js"></script>
    grid:
      sidebar-width: 260px
      body-width: 900px
      margin-width: 180px
      gutter-width: 1.25rem
