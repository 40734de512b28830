project:
  type: website

# The table of contents, which the build writes.
metadata-files: [_contents.yml]

website:
  title: mdmissing
  page-navigation: true
  bread-crumbs: true
  search:
    location: sidebar
    type: overlay
  sidebar:
    style: docked
    collapse-level: 1

format:
  html:
    # Read Markdown as Jupyter and GitHub do. Stray LaTeX stays visible, for the checks to find.
    from: "markdown+gfm_auto_identifiers+lists_without_preceding_blankline+autolink_bare_uris\
      -blank_before_header-blank_before_blockquote-citations-example_lists-fancy_lists\
      -implicit_figures-latex_macros-raw_tex-subscript-superscript"
    theme: [default, theme.scss]
    toc: true
    highlight-style: github
    html-math-method: plain
    html-table-processing: none
    filters: [filter.lua]
    include-after-body: search-from-disk.html
    grid:
      sidebar-width: 300px
      body-width: 880px
      margin-width: 220px
