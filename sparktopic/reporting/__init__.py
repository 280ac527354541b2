"""The report: one offline HTML page about a topic model, and displays for notebooks."""
