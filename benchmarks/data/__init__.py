"""Whether summaries of data are true, and how much memory they take."""
